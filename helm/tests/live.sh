# shellcheck shell=bash
# The tests of the running pods, in the order in which an operator would go about it.

URL=https://hapax.test:8080

# The pods that run cannot have them all: those of OIDC and SGX, for instance.
test_flags_exist() {
  local service flags known
  await_images
  for service in ingest dedup catalog keymgr; do
    known=$(HAPAX_JAVA_OPTS=-XX:TieredStopAtLevel=1 "$WORK/images/$service/bin/start" --help | grep -oE -- '--[a-z0-9-]+' | sort -u)
    flags=$(jq -r --arg service "$service" '.[].spec.containers[] | select(.name == $service).args[] | split("=")[0]' \
      "$WORK"/*-pods.json | sort -u)
    same "flags that $service does not have" '' "$(comm -23 <(echo "$flags") <(echo "$known"))"
  done
}

test_pods_start() {
  local name kind
  install_release live --values "$CHART/ci/trial-values.yaml" --values "$ROOT/helm/strimzi/values.yaml" \
    --values "$FIXTURES/live-values.yaml"
  make_secret live hapax-tenant token none-yet
  await_backends
  admit_pods
  INGEST_IP=$(awk '$2 == "hapax.live.svc" { print $1 }' "$WORK/hosts")
  for name in "${PODS[@]}"; do
    start_pod "$name"
    keep_running "pod-$name" "${POD_PID[$name]}"
  done
  for kind in startupProbe readinessProbe livenessProbe; do
    for name in "${PODS[@]}"; do eventually 180 "the $kind of $name" probe "$name" "$kind"; done
  done
  for name in "${PODS[@]}"; do
    same "the capabilities of $name" 0000000000000000 "$(awk '/^CapEff/ { print $2 }' "/proc/${POD_PID[$name]}/status")"
    same "the root of $name" ro "$(awk '$5 == "/" { print substr($6, 1, 2) }' "/proc/${POD_PID[$name]}/mountinfo")"
  done
}

# rest TOKEN PATH [CURL_ARGS...]
rest() { api_call "$@" --max-time 60 --cacert "$WORK/tls/ca.crt" --resolve "hapax.test:8080:$INGEST_IP"; }

test_smoke_fails_without_root() {
  start_pod hapax-test
  if wait "${POD_PID[hapax-test]}"; then die "it passed"; fi
  grep -q 'run hapax admin init' "$WORK/logs/pod-hapax-test" || die "it does not say what to do"
}

keymgrs_have_root() { [[ $(scrape | grep -c '^hapax_keymgr_has_root{.*} 1') == 2 ]]; }

test_init() {
  quietly "$JAVA_HOME/bin/keytool" -J-XX:TieredStopAtLevel=1 -importcert -noprompt -file "$WORK/tls/ca.crt" \
    -keystore "$WORK/tls/trusted" -storepass public
  echo "$INGEST_IP hapax.test" >"$WORK/owner-hosts"
  quietly env -i HOME="$WORK" XDG_CONFIG_HOME="$WORK/config" HAPAX_URL=$URL HAPAX_ADMIN_TOKEN="$(secret admin-token)" \
    HAPAX_ALLOW_SIMULATED=true "$JAVA_HOME/bin/java" "${SMALL_JVM[@]}" -Djdk.net.hosts.file="$WORK/owner-hosts" \
    -Djavax.net.ssl.trustStore="$WORK/tls/trusted" -Djavax.net.ssl.trustStorePassword=public \
    -jar "$ROOT/clients/cli/target/hapax-cli.jar" admin init --out "$WORK/hapax-keys" --threshold 2 --shares 3
  eventually 60 "both keymgrs to have the root key" keymgrs_have_root
}

test_tenant() {
  local admin tenant token
  admin=$(secret admin-token)
  rest "$admin" /v1/admin/zones -d '{"name": "default"}' >/dev/null
  tenant=$(rest "$admin" /v1/admin/tenants -d '{"name": "first"}')
  token=$(jq -r .token <<<"$tenant")
  head -c 3000000 /dev/urandom >"$WORK/object"
  rest "$token" /v1/buckets/photos -X PUT >/dev/null
  rest "$token" /v1/buckets/photos/objects/one -T "$WORK/object" >/dev/null
  signed "$(jq -r '.accessKeyId + ":" + .secretAccessKey' <<<"$tenant")" --resolve "hapax.test:9000:$INGEST_IP" \
    https://hapax.test:9000/photos/one | cmp - "$WORK/object"
  # A job, so that there is a count of them.
  rest "$admin" '/v1/admin/scrub?wait=true' -d '{}' >/dev/null
  quietly kube /api/v1/namespaces/live/secrets/hapax-tenant -X DELETE
  make_secret live hapax-tenant token "$token"
}

test_smoke() {
  start_pod hapax-test
  wait "${POD_PID[hapax-test]}"
  grep -q 'stored and read back' "$WORK/logs/pod-hapax-test" || die "it stored nothing"
}

# Prints "FROM TO PORT" for each connection from a pod to a port that another one listens on.
connections() {
  local from to port
  for to in "${PODS[@]}"; do
    for port in $(nsenter --target "${POD_NETWORK[$to]}" --net ss -Htln | awk '{ sub(/.*:/, "", $4); print $4 }'); do
      for from in "${PODS[@]}"; do
        [[ -z $(nsenter --target "${POD_NETWORK[$from]}" --net ss -Htna dst "${POD_IP[$to]}:$port") ]] ||
          echo "$(cut -d - -f 2 <<<"$from") $(cut -d - -f 2 <<<"$to") $port"
      done
    done
  done | sort -u
}

# By the production profile's, which close egress too.
test_connections_are_allowed() {
  local made
  made=$(connections)
  [[ $made == *'ingest catalog'* ]] || die "the connections were not found: $made"
  same "connections that would be dropped" '' "$(comm -23 - <(allowed_connections production) <<<"$made")"
}

# All at once, as when the release is uninstalled.
test_pods_stop() {
  local name status
  for name in "${PODS[@]}"; do
    let_go "pod-$name"
    kill -TERM "${POD_PID[$name]}"
  done
  for name in "${PODS[@]}"; do
    eventually "$(pod "$name" .spec.terminationGracePeriodSeconds)" "$name to stop" has_exited "$name"
    status=0
    wait "${POD_PID[$name]}" || status=$?
    [[ $status == 0 || $status == 143 ]] || die "$name exited with $status"
    [[ -s $WORK/logs/pod-$name ]] || die "$name logged nothing"
    same "lines of $name that are not JSON" '' "$(jq -Rr 'select(try (fromjson | type != "object") catch true)' "$WORK/logs/pod-$name")"
  done
}
