# shellcheck shell=bash
# What upload time tells a tenant about another, and what hiding it costs.

needs_timing() { :; }

bench_timing() {
  local size
  heading "Upload time"
  start_as_admin
  echo "Files of random bytes. Target: one that only another tenant has is the faster in 40 to 60% of pairs."
  for size in 128K 1M 16M; do
    time_guesses "default-$size" false "$size" "$TIMING_PAIRS"
    time_guesses "trusting-$size" true "$size" $(((TIMING_PAIRS + 9) / 10))
  done
  surplus_of_a_copy
  kill_server
}

# time_guesses ZONE TRUSTED SIZE PAIRS
time_guesses() {
  local zone=${1,,} pair kinds kind bytes
  say "timing: $3, trustedTenants $2"
  bytes=$(parse_size "$3")
  open_zone "$zone" "{\"policy\":\"exact\",\"trustedTenants\":$2}"
  TOKENS['guesser']=$(create_tenant "$ADMIN" "$zone-guesser" "$zone")
  create_bucket "${TOKENS['guesser']}"
  for ((pair = 0; pair < $4; pair++)); do
    noise "$zone/new/$pair" "$bytes" >"$SCRATCH/new"
    noise "$zone/known/$pair" "$bytes" >"$SCRATCH/known"
    hapax_put "$zone" "$pair" "$SCRATCH/known"
    kinds=(new known)
    ((pair % 2)) || kinds=(known new)
    for kind in "${kinds[@]}"; do time_upload "$kind" "$kind-$pair" "$SCRATCH/$kind"; done
    time_upload own "own-$pair" "$SCRATCH/${kinds[0]}"
  done >"$SCRATCH/timings"
  verify guesser "known-$((pair - 1))" "$SCRATCH/known"
  echo "  $3, trustedTenants $2, $4 pairs: $(awk -f "$ROOT/load-tests/bench/scripts/timing.awk" "$SCRATCH/timings")"
}

# time_upload KIND KEY FILE: prints "KIND SECONDS".
time_upload() {
  api "${TOKENS['guesser']}" "/v1/buckets/$BUCKET/objects/$2" -f -T "$3" -o /dev/null -w "$1 %{time_total}\n"
}

surplus_of_a_copy() {
  local bytes=$((256 << 20)) before added began
  say "timing: the space of a copy"
  noise copy "$bytes" >"$SCRATCH/copy"
  hapax_put first copy "$SCRATCH/copy"
  before=$(hapax_stored_bytes)
  hapax_put second copy "$SCRATCH/copy"
  began=$SECONDS
  added=$(($(hapax_stored_bytes) - before))
  echo "Another tenant's copy of 256 MiB adds $(awk -v a="$added" -v s="$bytes" 'BEGIN { printf "%.2f%%", 100 * a / s }')" \
    "after $((SECONDS - began)) s, with no cycle. Target: under 1% within a minute."
  verify second copy "$SCRATCH/copy"
}
