# shellcheck shell=bash
# What the privacy policies cost in speed and memory, and what a rotation costs.

# The first is the one that the others are compared with.
PRIVACIES=(
  '{"policy":"exact"}'
  '{"policy":"epoch"}'
  '{"policy":"estimated"}'
  '{"policy":"epoch-exact"}'
  '{"policy":"tuned"}'
  '{"policy":"exact","dummyPercent":100}'
  '{"policy":"exact","alwaysWrite":true}'
)

needs_policies() { load_corpus; }

bench_policies() {
  heading "Privacy policies"
  start_as_admin
  policy_speed
  kill_server
  rotation
}

# Each round starts at another policy, so that a drift of the machine favours none.
policy_speed() {
  local round turn i times=() tables=0 held exact own
  upload_to_new_zone warm-up
  for ((round = 0; round < ROUNDS; round++)); do
    say "policies: round $((round + 1)) of $ROUNDS"
    for turn in "${!PRIVACIES[@]}"; do
      i=$(((turn + 2 * round) % ${#PRIVACIES[@]}))
      upload_to_new_zone "speed-$round-$i" "${PRIVACIES[i]}"
      times[i]+=" $WALL_MS"
      held=$(metric hapax_dedup_table_bytes)
      tables=$((held > tables ? held : tables))
    done
  done
  echo "A new tar (medians of $ROUNDS):"
  for i in "${!PRIVACIES[@]}"; do
    # shellcheck disable=SC2086 # a list of numbers
    own=$(median ${times[i]})
    exact=${exact:-$own}
    echo "  ${PRIVACIES[i]}: $(seconds "$own") s, $(percent "$exact" "$own") of the first's speed (ms:${times[i]})"
  done
  echo "The enclave's tables held at most $(mib "$tables") MiB after an upload;" \
    "the server's peak RSS was $(mib "$(peak_rss_bytes "$SERVER_PID")") MiB."
}

rotate_default_zone() { api_call "$ADMIN" "/v1/admin/zones/default/rotate-epoch?wait=$1" -X POST --speed-time 3600; }

# With top-k off, only the index can know a chunk.
rotation() {
  local entries before added idle rotating
  say "rotation"
  start_as_admin --top-k 0
  put_tars
  entries=$(index_entries)
  timed rotate_default_zone true >/dev/null
  echo "Rotating an exact zone of $entries entries takes $(seconds "$WALL_MS") s on an idle server."
  before=$(hapax_stored_bytes)
  hapax_put second again "${TARS[0]}"
  added=$(($(hapax_stored_bytes) - before))
  echo "The first tar again, with top-k off, then adds $(mib "$added") MiB:" \
    "$(awk -v a="$added" -v s="$(wc -c <"${TARS[0]}")" 'BEGIN { printf "%.2f%%", 100 * a / s }') of its size."
  upload_to_new_zone idle
  idle=$WALL_MS
  rotate_default_zone false >/dev/null
  upload_to_new_zone rotating
  rotating=$(api_call "$ADMIN" /v1/admin/zones/default | grep -o '"rotating":true' | wc -l || true)
  echo "A new tar takes $(seconds "$idle") s, and $(seconds "$WALL_MS") s during a rotation" \
    "($rotating shards were still at it afterwards)."
  verify second again "${TARS[0]}"
  kill_server
}
