# shellcheck shell=bash
# Hapax in the benchmark: a fresh server, driven with curl. bin/bench describes these functions.

source "$LIB/server.sh"

declare -A TOKENS

hapax_prepare() { prepare_server "$@"; }

# hapax_start [MORE_SERVE_ARGS...]
hapax_start() {
  local admin SERVE_ARGS=("${SERVE_ARGS[@]}" "$@")
  rm -rf "$DATA" "$WORK/kafka-sizes"
  start_server
  watch_kafka
  admin=$(server_setting admin.env HAPAX_ADMIN_TOKEN)
  TOKENS[first]=$(server_setting tenant.env HAPAX_TOKEN)
  TOKENS[second]=$(create_tenant "$admin" second)
  create_bucket "${TOKENS[first]}"
  create_bucket "${TOKENS[second]}"
}

hapax_put() { put_object "${TOKENS[$1]}" "$2" "$3"; }

hapax_get() { get_object "${TOKENS[$1]}" "$2"; }

hapax_stored_bytes() { file_bytes "$DATA/blobs"; }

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
