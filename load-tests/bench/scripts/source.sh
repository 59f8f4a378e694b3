# shellcheck shell=bash
# Client-encrypted buckets: beside the other modes, over a thin link, and with their key managers.

LINK_BITS=100000000
KEY_MANAGERS=(a b c d)
QUORUM=3

needs_source() {
  load_corpus
  tools_prepare
}

bench_source() {
  local LINK LINK_PID
  hapax_start
  start_link
  each_round source_round
  report_modes
  report_link
  heading "Chunk keys, in batches of 2,048 over that link"
  source_zone '"keysPerSecond":100000000'
  (exec_tool -XX:+TieredCompilation keys "$LINK" "${TOKENS[first]}" "$SCRATCH/keys" "$LINK_BITS" "$ROUNDS")
  kill_and_wait "$LINK_PID"
  bench_quorum
  kill_server
}

start_link() {
  exec_tool -XX:TieredStopAtLevel=1 link "$PORT" "$LINK_BITS" "$SCRATCH/sent" >"$SCRATCH/link" &
  LINK_PID=$!
  until [[ -s $SCRATCH/link ]]; do sleep 0.1; done
  LINK=$(<"$SCRATCH/link")
}

# source_zone FIELDS: a new zone and its two tenants.
source_zone() {
  local zone=round-$((++RENEWALS)) tenant
  api_call "$ADMIN" /v1/admin/zones -d "{\"name\":\"$zone\",$1}" >/dev/null
  for tenant in first second; do
    TOKENS["$tenant"]=$(create_tenant "$ADMIN" "$zone-$tenant" "$zone")
    rm -rf "$SCRATCH/config-$tenant"
  done
}

# source_step SERIES COMMAND...: records its time, and what the blob store gains.
source_step() {
  local bytes
  bytes=$(hapax_stored_bytes)
  timed "${@:2}" >/dev/null
  say "$1: $(seconds "$WALL_MS") s, $(seconds "$CPU_MS") s of the client's CPU"
  settle_hapax
  record "$1" "$WALL_MS"
  record "$1-stored" $(($(hapax_stored_bytes) - bytes))
}

# over_link SERIES TENANT FILE TARGET
over_link() {
  local sent
  sent=$(<"$SCRATCH/sent")
  URL=$LINK source_step "$1" as_tenant "$2" put "$3" "$4"
  record "$1-sent" $(($(<"$SCRATCH/sent") - sent))
}

source_round() {
  local mode
  cat "${TARS[0]}" "${TARS[1]}" >/dev/null
  for mode in gateway sealed client-encrypted; do
    # The other two are measured once.
    [[ $mode == client-encrypted ]] || ((ROUND < 2)) || continue
    source_zone '"crossTenantClaims":true'
    as_tenant first mb b --mode "$mode"
    source_step "$mode-first" as_tenant first put "${TARS[0]}" b/1
    if [[ $mode == client-encrypted ]]; then
      as_tenant second mb b --mode "$mode"
      over_link again first "${TARS[0]}" b/again
      over_link other second "${TARS[0]}" b/1
      over_link "$mode-next" first "${TARS[1]}" b/2
      ((ROUND > 0)) || as_tenant second get b/1 - | cmp - "${TARS[0]}"
    else
      source_step "$mode-next" as_tenant first put "${TARS[1]}" b/2
    fi
    source_step "$mode-read" as_tenant first get b/2 -
    ((ROUND > 0)) || as_tenant first get b/2 - | cmp - "${TARS[1]}"
    [[ $mode != sealed || $ROUND != 1 ]] || over_link sealed-link first "${TARS[1]}" b/link
  done
}

report_modes() {
  local mode series
  heading "The hapax command in each bucket mode: seconds, and MiB added to the blob store"
  printf '%-18s %16s %16s %8s\n' "" "first tar" "next version" read
  for mode in gateway sealed client-encrypted; do
    printf '%-18s' "$mode"
    for series in "$mode-first" "$mode-next"; do
      printf ' %8s %7s' "$(seconds "$(recorded_median "$series")")" "$(mib "$(recorded_median "$series-stored")")"
    done
    printf ' %8s\n' "$(seconds "$(recorded_median "$mode-read")")"
  done
}

report_link() {
  local sealed next
  heading "Over a link of $((LINK_BITS / 1000000)) Mbit/s"
  report_sent "The same tar again" again "${TARS[0]}" 3
  report_sent "The same from another tenant" other "${TARS[0]}" 3
  report_sent "The next version" client-encrypted-next "${TARS[1]}" 5
  sealed=$(recorded_median sealed-link)
  next=$(recorded_median client-encrypted-next)
  echo "The next version takes $(seconds "$next") s (ms: $(recorded client-encrypted-next))," \
    "and $(seconds "$sealed") s through a sealed bucket: $(seconds $((1000 * sealed / next))) x." \
    "Target at least 10 x: $(verdict "$sealed >= 10 * $next")."
}

# report_sent TITLE SERIES FILE TARGET_PERCENT
report_sent() {
  local sent size
  sent=$(recorded_median "$2-sent")
  size=$(wc -c <"$3")
  echo "$1 sends $(mib "$sent") MiB, $(seconds $((100000 * sent / size)))% of its size." \
    "Target under $4%: $(verdict "100 * $sent < $4 * $size")."
}

# The first key manager is the server that stores. The others are servers of their own.
bench_quorum() {
  local name policy pids=() PROFILES=$SCRATCH/profiles
  local -A URLS ADMIN_TOKENS
  URLS[${KEY_MANAGERS[0]}]=$URL ADMIN_TOKENS[${KEY_MANAGERS[0]}]=$ADMIN
  for name in "${KEY_MANAGERS[@]:1}"; do start_key_manager "$name"; done
  heading "The first tar with $QUORUM of ${#KEY_MANAGERS[@]} key managers, against one"
  for policy in exact tuned; do
    form_group "$policy"
    each_round quorum_round "$policy"
    report_speed "$policy zone, one" "$policy-one" "$(wc -c <"${TARS[0]}")"
    report_speed "$policy zone, a quorum" "$policy-quorum" "$(wc -c <"${TARS[0]}")"
    report_speed_kept "$policy-quorum" "$policy-one" 80
  done
  for name in "${pids[@]}"; do kill_and_wait "$name"; done
}

start_key_manager() {
  # shellcheck disable=SC2034 # start_server reads them
  local DATA=$SCRATCH/manager-$1 SERVE_ARGS=(--shards 1) SERVER_PID URL PORT=$PORT
  PORT=$(free_port $((PORT + 1)))
  URL=http://127.0.0.1:$PORT
  start_server
  pids+=("$SERVER_PID")
  URLS[$1]=$URL ADMIN_TOKENS[$1]=$(server_setting admin.env HAPAX_ADMIN_TOKEN)
}

# form_group POLICY
form_group() {
  local name URL
  for name in "${KEY_MANAGERS[@]}"; do
    URL=${URLS[$name]}
    api_call "${ADMIN_TOKENS[$name]}" /v1/admin/zones -d "{\"name\":\"$1\",\"privacy\":{\"policy\":\"$1\"}}" >/dev/null
    mkdir -p "$PROFILES/hapax/$name"
    printf '%s\n' "HAPAX_URL=$URL" HAPAX_ALLOW_SIMULATED=true \
      "HAPAX_TOKEN=$(create_tenant "${ADMIN_TOKENS[$name]}" "$1" "$1")" >"$PROFILES/hapax/$name/settings.env"
  done
  XDG_CONFIG_HOME=$PROFILES "$ROOT/bin/hapax" key group --quorum "$QUORUM" "${KEY_MANAGERS[@]}" \
    >"$SCRATCH/group" 2>/dev/null
}

quorum_round() {
  local managers
  managers=$(IFS=, && echo "${KEY_MANAGERS[*]}")
  quorum_zone "$1"
  source_step "$1-one" as_tenant first put "${TARS[0]}" b/1
  quorum_zone "$1"
  HAPAX_KEY_GROUP=$SCRATCH/group HAPAX_KEY_MANAGERS=$managers \
    source_step "$1-quorum" as_tenant first put "${TARS[0]}" b/1
}

quorum_zone() {
  source_zone "\"privacy\":{\"policy\":\"$1\"}"
  cp -r "$PROFILES" "$SCRATCH/config-first"
  as_tenant first mb b --mode client-encrypted
}
