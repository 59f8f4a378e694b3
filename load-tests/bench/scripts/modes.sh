# shellcheck shell=bash
# Sealed buckets, driven with the hapax command, as a store. steps.sh describes its functions.

needs_modes() { needs_tars; }

# One run each from a cold start, and one store at a time, since two of them need a server.
# shellcheck disable=SC2034 # read by step
bench_modes() {
  local store STORES ROUND=1
  for store in hapax sealed restic; do
    STORES=("$store")
    "${store}_start"
    store_tars
    repeat_and_read_tars
    "${store}_finish" >>"$SCRATCH/notes"
  done
  heading "Bucket modes: one run each, on a cold server"
  awk -f "$ROOT/load-tests/bench/scripts/table.awk" "$SCRATCH/results"
  echo
  cat "$SCRATCH/notes"
}

sealed_start() {
  hapax_start
  as_tenant first mb vault --mode sealed
  as_tenant second mb vault --mode sealed
}

sealed_put() { as_tenant "$1" put "$3" "vault/$2"; }
sealed_get() { as_tenant "$1" get "vault/$2" -; }
sealed_stored_bytes() { hapax_stored_bytes; }
sealed_server_cpu_ms() { hapax_server_cpu_ms; }

sealed_finish() {
  local run times=()
  for run in 1 2 3 4 5; do
    timed as_tenant first ls vault >/dev/null
    times[run]=$WALL_MS
  done
  echo "hapax ls of a sealed bucket, launcher included: ${times[*]} ms."
  kill_server
  # Last, so that the gateway bucket has its results.
  awk -F '\t' '
    $2 !~ /^read/ { server[$1] += $6 }
    END {
      printf "sealed against hapax, by server CPU (%.1f s and %.1f s): uploads at %.0f%% of the speed.\n",
        server["sealed"] / 1000, server["hapax"] / 1000, 100 * server["hapax"] / server["sealed"]
    }' "$SCRATCH/results"
}

# as_tenant TENANT ARGS...: runs the hapax command.
as_tenant() { (exec_as_tenant "$@"); }

exec_as_tenant() {
  export XDG_CONFIG_HOME=$SCRATCH/config-$1 HAPAX_URL=$URL HAPAX_TOKEN=${TOKENS[$1]} HAPAX_ALLOW_SIMULATED=true
  [[ -f $XDG_CONFIG_HOME/hapax/default/client.key ]] ||
    "$ROOT/bin/hapax" --quiet key new "$(mktemp -u "$SCRATCH/key.XXXXXX")"
  exec "$ROOT/bin/hapax" --quiet "${@:2}"
}
