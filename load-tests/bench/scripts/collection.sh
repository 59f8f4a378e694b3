# shellcheck shell=bash
# What collection gives back, and what it costs in upload speed and memory.

needs_collection() { load_corpus; }

bench_collection() {
  heading Collection
  collection_space
  collection_speed
  collection_memory
}

collect_now() { run_job "$ADMIN" gc '{"graceSeconds":0}' >/dev/null; }

delete_older_tars() {
  local i
  for ((i = 0; i < ${#TARS[@]} - 1; i++)); do delete_object "${TOKENS[first]}" "tar-$i"; done
}

collection_space() {
  local last=$((${#TARS[@]} - 1)) alone before after
  say "space: the last tar alone, then all of them"
  start_as_admin
  hapax_put first alone "${TARS[last]}"
  alone=$(hapax_stored_bytes)
  kill_server

  start_as_admin
  put_tars
  before=$(hapax_stored_bytes)
  delete_older_tars
  timed collect_now
  after=$(hapax_stored_bytes)
  verify first "tar-$last" "${TARS[last]}"
  echo "All tars: $(mib "$before") MiB. With all but the last deleted and collected:" \
    "$(mib "$after") MiB in $(seconds "$WALL_MS") s, which is $(percent "$after" "$alone")" \
    "of a store that only ever held the last ($(mib "$alone") MiB)."
  timed run_job "$ADMIN" scrub '{}' >/dev/null
  echo "A scrub of that: $(seconds "$WALL_MS") s."
  delete_object "${TOKENS[first]}" "tar-$last"
  collect_now
  echo "With everything deleted and collected: $(($(disk_bytes "$DATA/blobs") / 1024)) KiB on disk."
}

# Each upload goes to a zone of its own, so that all store the same amount. Cycles follow each other
# without a break, and have the older tars' garbage to compact.
collection_speed() {
  local round idle=() during=() cycles
  for ((round = 1; round <= ROUNDS; round++)); do
    say "speed: round $round of $ROUNDS"
    put_tars
    delete_older_tars
    upload_to_new_zone "idle-$round"
    idle+=("$WALL_MS")
    rm -f "$SCRATCH/uploaded"
    until [[ -e $SCRATCH/uploaded ]]; do collect_now || exit; done &
    cycles=$!
    upload_to_new_zone "during-$round"
    during+=("$WALL_MS")
    touch "$SCRATCH/uploaded"
    wait "$cycles" || die "a cycle failed during the upload"
  done
  echo "A new tar takes $(seconds "$(median "${idle[@]}")") s, and" \
    "$(seconds "$(median "${during[@]}")") s during a cycle:" \
    "$(percent "$(median "${idle[@]}")" "$(median "${during[@]}")") of the speed" \
    "(medians of $ROUNDS)."
  kill_server
}

collection_memory() {
  start_as_admin
  noise objects $((10 * OBJECTS * 5000)) >"$SCRATCH/noise"
  put_small_objects 0 "$OBJECTS"
  measure_cycle "$OBJECTS"
  put_small_objects "$OBJECTS" $((10 * OBJECTS))
  measure_cycle $((10 * OBJECTS))
  kill_server
}

# put_small_objects FROM TO: 5,000 distinct bytes each, so that each has a chunk and a segment.
put_small_objects() {
  local from count=5000
  say "memory: storing objects up to $2"
  for ((from = $1; from < $2; from += count)); do
    count=$(($2 - from < count ? $2 - from : count))
    rm -rf "$SCRATCH/small" && mkdir "$SCRATCH/small"
    dd if="$SCRATCH/noise" bs=5000 skip="$from" count="$count" status=none |
      split -b 5000 -d -a 4 - "$SCRATCH/small/$from-"
    api "${TOKENS[first]}" "/v1/buckets/$BUCKET/objects/" -f --no-progress-meter -Z \
      --parallel-immediate --parallel-max 64 \
      -T "$SCRATCH/small/$from-[0000-$(printf %04d $((count - 1)))]" >/dev/null
  done
}

# What is still in use after a full collection of the JVM's heap.
live_heap_bytes() {
  server_jcmd GC.class_histogram | awk '$1 == "Total" { print $3 }'
}

# measure_cycle OBJECTS
measure_cycle() {
  local idle peak cycle
  timed collect_now
  echo "With $1 objects, a cycle that merges their containers takes $(seconds "$WALL_MS") s."
  idle=$(live_heap_bytes)
  # Under a new key, every container is worth rewriting.
  api_call "$ADMIN" /v1/admin/zones/default/rotate-key -X POST >/dev/null
  run_job "$ADMIN" zones/default/reencrypt '{"graceSeconds":0}' >/dev/null &
  cycle=$!
  peak=$(while kill -0 "$cycle" 2>/dev/null; do live_heap_bytes; done | sort -n | tail -n 1)
  wait "$cycle" || die "the cycle failed"
  echo "  Live heap: $(mib "$idle") MiB before, at most $(mib "$peak") MiB during a cycle that" \
    "rewrites everything."
}
