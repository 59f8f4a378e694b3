# shellcheck shell=bash
# Many small objects at once, in Hapax and in SeaweedFS.

source "$ROOT/load-tests/bench/scripts/seaweedfs.sh"

SMALL_BYTES=16384
SMALL_CONNECTIONS=64

needs_small() {
  tools_prepare
  seaweedfs_prepare
}

bench_small() {
  hapax_start
  seaweedfs_start filer-only
  settle_hapax
  settle seaweedfs_server_cpu_ms
  each_round small_round
  heading "$SMALL_OBJECTS objects of $((SMALL_BYTES / 1024)) KiB, $SMALL_CONNECTIONS at a time:" \
    "medians of $ROUNDS, on warm servers"
  report_small put 1000
  report_small get 2000
  echo
  seaweedfs_finish "through its filer, with fsync=true on each PUT, and without authentication or encryption"
  kill_server
}

small_round() {
  local key=$BUCKET/objects/$ROUND-{}
  small_step hapax put "$URL/v1/buckets/$key" "${TOKENS[first]}"
  small_step seaweedfs put "$SEAWEEDFS_URL/$key?fsync=true" ""
  small_step hapax get "$URL/v1/buckets/$key" "${TOKENS[first]}"
  small_step seaweedfs get "$SEAWEEDFS_URL/$key" ""
}

# small_step STORE put|get URL TOKEN: the client times itself, leaving out its own start.
small_step() {
  local cost cpu rate
  cpu=$("$1_server_cpu_ms")
  cost=$(tool "${@:2}" "$ROUND" "$SMALL_OBJECTS" "$SMALL_BYTES" "$SMALL_CONNECTIONS") ||
    die "$1 failed to $2 small objects"
  settle "$1_server_cpu_ms"
  rate=$((1000 * SMALL_OBJECTS / ${cost% *}))
  say "$1: $rate ${2^^}/s"
  record "$1-$2-rate" "$rate"
  record "$1-$2-cpu" $((1000 * (SETTLED_CPU_MS - cpu) / SMALL_OBJECTS))
  record "$1-$2-client-cpu" $((1000 * ${cost#* } / SMALL_OBJECTS))
}

# report_small put|get TARGET
report_small() {
  local store ours theirs
  for store in hapax seaweedfs; do
    printf '%s %-9s %6d a second (%s); microseconds of CPU each: server %d, client %d\n' \
      "${1^^}" "$store" "$(recorded_median "$store-$1-rate")" "$(recorded "$store-$1-rate")" \
      "$(recorded_median "$store-$1-cpu")" "$(recorded_median "$store-$1-client-cpu")"
  done
  ours=$(recorded_median "hapax-$1-rate")
  theirs=$(recorded_median "seaweedfs-$1-rate")
  echo "    $(percent "$ours" "$theirs") of SeaweedFS's rate. Target $2 a second, or 50%:" \
    "$(verdict "$ours >= $2 || 2 * $ours >= $theirs")."
}
