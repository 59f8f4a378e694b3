# shellcheck shell=bash
# Small objects, one at a time and many at once, in Hapax and in SeaweedFS.

source "$ROOT/load-tests/bench/scripts/seaweedfs.sh"

SMALL_BYTES=16384
SMALL_CONNECTIONS=(1 8 64)

needs_small() {
  tools_prepare
  seaweedfs_prepare
}

bench_small() {
  local connections
  hapax_start
  seaweedfs_start filer-only
  settle_hapax
  settle seaweedfs_server_cpu_ms
  each_round small_round
  heading "$SMALL_OBJECTS objects of $((SMALL_BYTES / 1024)) KiB a run: medians of $ROUNDS runs, on warm servers"
  for connections in "${SMALL_CONNECTIONS[@]}"; do
    report_small put "$connections"
    report_small get "$connections"
  done
  echo
  echo "Hapax's blob store has $(find "$DATA/blobs/containers" -type f | wc -l) containers for" \
    "$(((ROUNDS + 1) * ${#SMALL_CONNECTIONS[@]} * SMALL_OBJECTS)) objects."
  seaweedfs_finish "through its filer, with fsync=true on each PUT, and without authentication or encryption"
  kill_server
}

small_round() {
  local connections key
  for connections in "${SMALL_CONNECTIONS[@]}"; do
    key=$BUCKET/objects/$ROUND-$connections-{}
    small_step hapax "$connections" put "$URL/v1/buckets/$key" "${TOKENS[first]}"
    small_step seaweedfs "$connections" put "$SEAWEEDFS_URL/$key?fsync=true" ""
    small_step hapax "$connections" get "$URL/v1/buckets/$key" "${TOKENS[first]}"
    small_step seaweedfs "$connections" get "$SEAWEEDFS_URL/$key" ""
  done
}

# small_step STORE CONNECTIONS put|get URL TOKEN: the client times itself, leaving out its own start.
small_step() {
  local series=$1-$3-$2 cost cpu wall_ms client_ms median_us
  cpu=$("$1_server_cpu_ms")
  cost=$(tool "${@:3}" $((100 * ROUND + $2)) "$SMALL_OBJECTS" "$SMALL_BYTES" "$2") ||
    die "$1 failed to $3 small objects"
  read -r wall_ms client_ms median_us <<<"$cost"
  settle "$1_server_cpu_ms"
  say "$1: $2 at a time: $((1000 * SMALL_OBJECTS / wall_ms)) ${3^^}/s"
  record "$series-rate" $((1000 * SMALL_OBJECTS / wall_ms))
  record "$series-time" "$median_us"
  record "$series-cpu" $((1000 * (SETTLED_CPU_MS - cpu) / SMALL_OBJECTS))
  record "$series-client-cpu" $((1000 * client_ms / SMALL_OBJECTS))
}

# report_small put|get CONNECTIONS
report_small() {
  local store series ours theirs
  for store in hapax seaweedfs; do
    series=$store-$1-$2
    printf '%s, %2d at a time, %-9s %5d a second (%s); microseconds each: %d, CPU of server %d, of client %d\n' \
      "${1^^}" "$2" "$store" "$(recorded_median "$series-rate")" "$(recorded "$series-rate")" \
      "$(recorded_median "$series-time")" "$(recorded_median "$series-cpu")" "$(recorded_median "$series-client-cpu")"
  done
  if (($2 == 1)); then
    ours=$(recorded_median "hapax-$1-1-time") theirs=$(recorded_median "seaweedfs-$1-1-time")
    echo "    $(percent "$ours" "$theirs") of SeaweedFS's time. Target at most 250%: $(verdict "2 * $ours <= 5 * $theirs")."
    return
  fi
  ours=$(recorded_median "hapax-$1-$2-rate") theirs=$(recorded_median "seaweedfs-$1-$2-rate")
  printf "    %s of SeaweedFS's rate." "$(percent "$ours" "$theirs")"
  case $1-$2 in
    put-*) echo " Target 60%: $(verdict "5 * $ours >= 3 * $theirs")." ;;
    get-64) echo " Target 2000 a second, or 50%: $(verdict "$ours >= 2000 || 2 * $ours >= $theirs")." ;;
    *) echo ;;
  esac
}
