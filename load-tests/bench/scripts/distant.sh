# shellcheck shell=bash
# Reading a tar at 16 shards from a blob store that answers late, as a cloud's does.

DISTANT_DELAY_MS=20

needs_distant() {
  tools_prepare
  load_corpus
}

bench_distant() {
  local bytes
  bytes=$(stat -L -c %s "${TARS[-1]}")
  EXEC_SERVER=exec_distant_server hapax_start --shards 16
  put_tars
  each_round distant_round
  verify first "tar-$((${#TARS[@]} - 1))" "${TARS[-1]}"
  kill_server
  heading "Reading the last tar at 16 shards: medians of $ROUNDS, on a warm server"
  report_speed "From the local disk" near "$bytes"
  report_speed "With $DISTANT_DELAY_MS ms before each of the blob store's answers" distant "$bytes"
  report_speed_kept distant near 70
}

distant_round() {
  rm -f "$SCRATCH/delayed"
  read_last_tar near
  touch "$SCRATCH/delayed"
  read_last_tar distant
}

# read_last_tar SERIES
read_last_tar() {
  settle_hapax
  timed hapax_get first "tar-$((${#TARS[@]} - 1))" >/dev/null
  record "$1" "$WALL_MS"
}

# exec_distant_server serve ARGS...
exec_distant_server() {
  local flags
  mapfile -t flags < <(server_flags | grep .)
  exec "$JAVA_HOME/bin/java" "${flags[@]}" -cp "$BUILD/$JAR:$WORK/tools/hapax-bench.jar" \
    dev.hapax.standalone.DistantStoreServer "$DISTANT_DELAY_MS" "$SCRATCH/delayed" "${@:2}"
}
