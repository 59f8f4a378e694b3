# shellcheck shell=bash
# Measures stores step by step, and compares Hapax with restic.
#
# A store is a file in this folder that defines:
#   STORE_start                   make an empty store, with the tenants `first` and `second`
#   STORE_renew                   give both a new start, where nothing stored so far helps them
#   STORE_put TENANT KEY FILE
#   STORE_get TENANT KEY          to stdout
#   STORE_stored_bytes
#   STORE_server_cpu_ms           CPU used so far by processes that put and get do not start
#   STORE_finish                  stop, and print notes for below the table

STORES=(hapax) # unless a part compares several

# CPU in one second. An idle broker and its clients still poll, and the more so with more shards.
QUIET_CPU_MS=150
CALM_CPU_MS=400
CALM_SECONDS=4
MAX_SETTLE_SECONDS=120

# settle CPU_COMMAND...: waits for a quiet second or several calm ones, then for the disk. Sets
# SETTLED_CPU_MS to what the command printed after the last busy one: the wait is charged to nobody.
settle() {
  local second before now calm=0
  now=$("$@")
  SETTLED_CPU_MS=$now
  for ((second = 1; now > 0 && calm < CALM_SECONDS; second++)); do
    before=$now
    sleep 1
    now=$("$@")
    if ((now - before <= QUIET_CPU_MS)); then
      SETTLED_CPU_MS=$before
      break
    elif ((now - before <= CALM_CPU_MS)); then
      calm=$((calm + 1))
    elif ((second < MAX_SETTLE_SECONDS)); then
      calm=0 SETTLED_CPU_MS=$now
    else
      echo "Warning: the server was still busy after $second s, which may disturb the next figure."
      SETTLED_CPU_MS=$now
      break
    fi
  done
  sync -f "$WORK"
}

settle_hapax() { settle hapax_server_cpu_ms; }

# each_round COMMAND...: runs it with ROUND from 0, the warm-up, to ROUNDS.
# shellcheck disable=SC2153 # ROUNDS is a setting
each_round() {
  for ((ROUND = 0; ROUND <= ROUNDS; ROUND++)); do
    if ((ROUND == 0)); then say "warming up"; else say "round $ROUND of $ROUNDS"; fi
    "$@"
  done
}

# step LABEL put|get ARGS...: measures each of STORES in turn, so that the machine's noise hits all.
# CPU and bytes run on until the store has settled: work put off until after a reply still counts.
# BEFORE_STEP may name a function that gets the ARGS before each store's turn.
step() {
  local store cpu bytes
  [[ $2 != put ]] || cat "$5" >/dev/null # or the first store would warm the page cache for the others
  for store in "${STORES[@]}"; do
    [[ -z ${BEFORE_STEP:-} ]] || "$BEFORE_STEP" "${@:3}"
    cpu=$("${store}_server_cpu_ms")
    bytes=$("${store}_stored_bytes")
    timed "${store}_$2" "${@:3}" >/dev/null || die "$store failed at: $1"
    settle "${store}_server_cpu_ms"
    cpu=$((SETTLED_CPU_MS - cpu))
    bytes=$(($("${store}_stored_bytes") - bytes))
    say "$store: $1: $(seconds "$WALL_MS") s"
    printf '%s\t%s\t%d\t%d\t%d\t%d\t%d\n' "$store" "$1" "$WALL_MS" $((CPU_MS + cpu)) "$bytes" \
      "$cpu" "$ROUND" >>"$SCRATCH/results"
  done
}

# add_up LABEL: one more row, the sum of this round's so far.
add_up() {
  local sums
  sums=$(awk -F '\t' -v OFS='\t' -v label="$1" -v round="$ROUND" '
    $7 == round { stores[$1]; for (i = 3; i <= 6; i++) sum[$1, i] += $i }
    END {
      for (s in stores) print s, label, sum[s, 3], sum[s, 4], sprintf("%.0f", sum[s, 5]), sum[s, 6], round
    }' "$SCRATCH/results")
  echo "$sums" >>"$SCRATCH/results"
}

# result_median STEP COLUMN [STORE]: of the measured rounds.
result_median() {
  # shellcheck disable=SC2046 # a list of numbers
  median $(awk -F '\t' -v step="$1" -v column="$2" -v store="${3:-hapax}" \
    '$1 == store && $2 == step && $7 > 0 { print $column }' "$SCRATCH/results")
}

# verify TENANT KEY FILE
verify() {
  local store
  for store in "${STORES[@]}"; do
    "${store}_get" "$1" "$2" | cmp - "$3" >&2 || die "$store did not give back $3"
  done
}

# target LABEL speed|space FACTOR: at least FACTOR times restic's speed, or at most that of its space.
target() { printf '%s\t%s\t%s\n' "$@" >>"$SCRATCH/targets"; }

# against_restic COMMAND...: runs it in each round, on the running server and restic, both renewed.
against_restic() {
  local STORES=(hapax restic)
  : >"$SCRATCH/results"
  each_round round_from_scratch "$@"
}

round_from_scratch() {
  local store
  for store in "${STORES[@]}"; do "${store}_renew"; done
  settle_hapax
  "$@"
}

# The server cannot be paused while restic runs, since its broker would time out. So this says what
# its polling took from restic.
print_comparison() {
  local cpu
  awk -f "$ROOT/load-tests/bench/scripts/comparison.awk" "$SCRATCH/targets" "$SCRATCH/results"
  settle_hapax
  cpu=$(hapax_server_cpu_ms)
  sleep 3
  echo
  echo "Idle, as while restic ran, the server uses $(percent $(($(hapax_server_cpu_ms) - cpu)) 3000) of a core."
}
