# shellcheck shell=bash
# Hapax in the benchmark: a server of its own, driven with curl. steps.sh describes these functions.

# shellcheck source=/dev/null # each further copy of the launcher costs shellcheck much memory
source "$LIB/training.sh"
source "$ROOT/load-tests/lib/measure.sh"

declare -A TOKENS
RENEWALS=0

# The server has its AOT cache, as it has from its second start on.
hapax_prepare() {
  prepare_launch
  with_lock training train_if_needed
  rm -rf "${WORK:?}"/*
  place_server "$@"
}

# hapax_start [MORE_SERVE_ARGS...]: sets ADMIN.
hapax_start() {
  local SERVE_ARGS=("${SERVE_ARGS[@]}" "$@")
  rm -rf "$DATA" "$WORK/kafka-sizes"
  start_server
  watch_kafka
  ADMIN=$(server_setting admin.env HAPAX_ADMIN_TOKEN)
  TOKENS[first]=$(server_setting tenant.env HAPAX_TOKEN)
  TOKENS[second]=$(create_tenant "$ADMIN" second)
  create_bucket "${TOKENS[first]}"
  create_bucket "${TOKENS[second]}"
}

# Zones share no chunks, so a new one is an empty store on a warm server.
hapax_renew() {
  local zone=round-$((++RENEWALS)) tenant
  api_call "$ADMIN" /v1/admin/zones -d "{\"name\":\"$zone\"}" >/dev/null
  for tenant in first second; do
    TOKENS[$tenant]=$(create_tenant "$ADMIN" "$zone-$tenant" "$zone")
    create_bucket "${TOKENS[$tenant]}"
  done
}

hapax_put() { put_object "${TOKENS[$1]}" "$2" "$3"; }

hapax_get() { get_object "${TOKENS[$1]}" "$2"; }

# Waits until the uploads' surplus has gone. Its last blobs go just after the shards say so.
hapax_stored_bytes() {
  local second
  for ((second = 0; second < MAX_SETTLE_SECONDS && $(metric hapax_dedup_surplus_containers) > 0; second++)); do
    sleep 1
  done
  ((second == 0)) || sleep 1
  file_bytes "$DATA/blobs"
}

# With its enclaves, if they are processes.
hapax_server_cpu_ms() {
  local pid total=0 children
  children=$(ps -o pid= --ppid "$SERVER_PID" || true)
  for pid in "$SERVER_PID" $children; do total=$((total + $(process_cpu_ms "$pid"))); done
  echo "$total"
}

hapax_finish() {
  echo "hapax: CPU is the server's plus curl's; MiB added is the blob store's."
  report_server | sed 's/^/  /'
  kill_server
  start_server
  echo "  Ready again after kill -9: $(seconds "$READY_MS") s"
  kill_server
}

# metric NAME: 0 until the server has first counted it.
metric() {
  api_call "$ADMIN" /actuator/prometheus |
    awk -v name="$1" '$1 == name { value = $2 } END { printf "%.0f\n", value }'
}

index_entries() {
  api_call "$ADMIN" /v1/admin/stats | sed 's/"shards".*//; s/.*"indexEntries":\([0-9]*\).*/\1/'
}
