# shellcheck shell=bash
# The tests of the alerts and the dashboard.

alert_rules() { list "$1" prometheusrules | jq '.[0].spec'; }

dashboard_queries() {
  list "$1" configmaps | jq -r '.[].data["hapax.json"] // empty | fromjson | .panels[].targets[]?.expr
    | gsub("\\$__rate_interval"; "5m")'
}

test_alerts() {
  local alert cases
  alert_rules production >"$WORK/rules.json"
  quietly promtool check rules "$WORK/rules.json"
  for cases in "$FIXTURES"/alerts/*.yaml; do
    # The cases leave out the two labels that every series and every alert has.
    sed -e 's/series: [a-z0-9_]*{/&namespace="production",job="hapax",/' \
      -e 's/exp_labels: {/&namespace: production, job: hapax, /' "$cases" >"$WORK/${cases##*/}"
    quietly promtool test rules "$WORK/${cases##*/}"
  done
  for alert in $(jq -r '[.groups[].rules[].alert] | unique[]' "$WORK/rules.json"); do
    grep -q "alertname: $alert$" "$FIXTURES"/alerts/*.yaml || die "no case makes $alert fire"
    grep -q "\`$alert\`" "$ROOT/docs/operating/monitoring.md" || die "docs/operating/monitoring.md lacks $alert"
    grep -q "\"$alert\"" "$CHART/values.schema.json" || die "the schema does not let $alert be disabled"
  done
}

test_dashboard_queries() {
  dashboard_queries production | jq -R '{record: "panel\(input_line_number)", expr: .}' |
    jq -es 'select(length > 0) | {groups: [{name: "dashboard", rules: .}]}' >"$WORK/queries.json"
  quietly promtool check rules "$WORK/queries.json"
}

# Prints the series of every pod that the ServiceMonitor finds, with the labels that it adds.
scrape() {
  local endpoint token pod port added
  list live servicemonitors >"$WORK/monitors.json"
  endpoint=$(jq '.[0].spec.endpoints[0]' "$WORK/monitors.json")
  token=$(list live secrets | jq -r --argjson ours "$(jq .authorization.credentials <<<"$endpoint")" \
    '.[] | select(.metadata.name == $ours.name).data[$ours.key] | @base64d')
  list live services | jq -r --slurpfile monitors "$WORK/monitors.json" --slurpfile pods "$WORK/live-pods.json" \
    -f "$FIXTURES/targets.jq" >"$WORK/targets"
  same "the pods that are scraped" "${PODS[*]}" "$(cut -d ' ' -f 1 "$WORK/targets" | sort | xargs)"
  while read -r pod port added; do
    echo "up{$added} 1"
    http --max-time 10 --fail -H "Authorization: Bearer $token" "http://${POD_IP[$pod]}:$port$(jq -r .path <<<"$endpoint")" |
      sed -E -e '/^#/d' -e 's/^([a-zA-Z0-9_:]+) /\1{} /' -e "s/\{/{$added,/"
  done <"$WORK/targets"
}

nothing_is_missing() {
  scrape >"$WORK/logs/series" || return
  jq -Rr --rawfile series "$WORK/logs/series" -f "$FIXTURES/missing.jq" "$WORK/queries" | sort -u >"$WORK/missing"
  [[ ${PIPESTATUS[0]} == 0 ]] && ! grep . "$WORK/missing"
}

test_metrics_exist() {
  { alert_rules production | jq -r '.groups[].rules[].expr' && dashboard_queries production; } >"$WORK/queries"
  # Some figures come with the next refresh.
  eventually 40 "what the queries name" nothing_is_missing
}
