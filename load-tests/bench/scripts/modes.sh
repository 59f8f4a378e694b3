# shellcheck shell=bash
# Two more ways to run Hapax, as stores of the benchmark. steps.sh describes their functions.
#   process   the enclaves in processes of their own, driven with curl
#   sealed    sealed buckets, driven with the hapax command

needs_modes() { needs_tars; }

# One run each from a cold start, and one store at a time, since three of them need a server.
# shellcheck disable=SC2034 # read by step
bench_modes() {
  local store STORES ROUND=1
  for store in hapax process sealed restic; do
    STORES=("$store")
    "${store}_start"
    store_tars
    repeat_and_read_tars
    "${store}_finish" >>"$SCRATCH/notes"
  done
  heading "Enclave and bucket modes: one run each, on a cold server"
  awk -f "$ROOT/load-tests/bench/scripts/table.awk" "$SCRATCH/results"
  echo
  cat "$SCRATCH/notes"
}

process_start() { hapax_start --enclave process; }
process_put() { hapax_put "$@"; }
process_get() { hapax_get "$@"; }
process_stored_bytes() { hapax_stored_bytes; }
process_server_cpu_ms() { hapax_server_cpu_ms; }
process_finish() { kill_server; }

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
  # Last, so that the other two have their results.
  awk -F '\t' '
    $2 !~ /^read/ { wall[$1] += $3; server[$1] += $6 }
    $2 ~ /^read/ { read[$1] += $3 }
    END {
      printf "process against hapax, by wall time: uploads at %.0f%% of the speed, the read at %.0f%%.\n",
        100 * wall["hapax"] / wall["process"], 100 * read["hapax"] / read["process"]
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
