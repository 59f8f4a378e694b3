# shellcheck shell=bash
# What a large index costs in upload speed and memory.

MAX_FILL_MEMBERS=500000 # in one tar
MEMORY_CAP_BYTES=$((2 << 30))

needs_index() {
  ((MANY_ENTRIES > FEW_ENTRIES)) ||
    die "HAPAX_BENCH_MANY_ENTRIES must be larger than HAPAX_BENCH_FEW_ENTRIES, which is $FEW_ENTRIES"
  tools_prepare
}

bench_index() {
  local level kind peak SEED=0 ADDED_DIRECTLY=0
  local -A goal=([few]=$FEW_ENTRIES [many]=$MANY_ENTRIES) entries
  hapax_start
  for level in few many; do
    fill_by_uploads $((goal[$level] < UPLOADED_ENTRIES ? goal[$level] : UPLOADED_ENTRIES))
    fill_directly "${goal[$level]}"
    entries[$level]=$(($(index_entries) + ADDED_DIRECTLY))
    each_round index_round "$level"
  done

  heading "Index size: uploads of $(mib "$INDEX_UPLOAD_BYTES") MiB of text, medians of $ROUNDS"
  for kind in new repeated; do
    for level in few many; do
      report_speed "${kind^} data, from ${entries[$level]} entries" "$level-$kind" "$INDEX_UPLOAD_BYTES"
    done
    report_speed_kept "many-$kind" "few-$kind" 80
  done
  echo "Of the repeated chunks, $(recorded_median few-lookups)% and $(recorded_median many-lookups)%" \
    "reached RocksDB; the top-k index answered the rest."
  report_server
  peak=$(peak_rss_bytes "$SERVER_PID")
  echo "Target for peak RSS, under $(mib "$MEMORY_CAP_BYTES") MiB: $(verdict "$peak < $MEMORY_CAP_BYTES")."
  kill_server
}

# fill_directly ENTRIES: writes what is missing into the stopped server's RocksDB, which is far
# quicker than uploads. The server's own count does not include these.
fill_directly() {
  local store stores=("$DATA"/state/hapax.dedup/*/rocksdb/state) missing each held total=0
  missing=$(($1 - $(index_entries) - ADDED_DIRECTLY))
  ((missing > 0)) || return 0
  each=$((missing / ${#stores[@]} + 1))
  # Not killed: the fill takes its shape from an entry in RocksDB's files.
  kill "$SERVER_PID"
  wait "$SERVER_PID" || true
  for store in "${stores[@]}"; do
    SEED=$((SEED + 1))
    held=$(tool index "$store" "$SEED" "$each") || die "could not fill $store"
    total=$((total + held))
    say "a shard's index has $held entries"
  done
  ((total >= $1)) || die "the index has only $total of $1 entries"
  ADDED_DIRECTLY=$((ADDED_DIRECTLY + each * ${#stores[@]}))
  start_server
  watch_kafka
  # A server that distrusts a store makes it anew from Kafka, and would be measured with few.
  (($(file_bytes "$DATA/state") > 100 * ADDED_DIRECTLY)) || die "the server has dropped the entries"
}

# fill_by_uploads ENTRIES: each member of these tars is a chunk of its own.
fill_by_uploads() {
  local entries before members=0
  entries=$(index_entries)
  while ((entries < $1)); do
    members=$(($1 - entries < MAX_FILL_MEMBERS ? $1 - entries : MAX_FILL_MEMBERS))
    SEED=$((SEED + 1))
    tool members "$SEED" "$members" | hapax_put first "fill-$SEED" -
    hapax_get first "fill-$SEED" | cmp - <(tool members "$SEED" "$members") >&2 ||
      die "hapax did not give back fill-$SEED"
    before=$entries
    entries=$(index_entries)
    ((2 * (entries - before) >= members)) ||
      die "a tar of $members distinct members added only $((entries - before)) index entries"
    say "the index has $entries of $1 entries"
  done
}

# index_round LEVEL
index_round() {
  local chunks lookups
  SEED=$((SEED + 1))
  tool text "$SEED" "$INDEX_UPLOAD_BYTES" >"$SCRATCH/text"
  upload_text "$1-new"
  chunks=$(metric hapax_dedup_chunks_total)
  lookups=$(metric hapax_dedup_index_lookups_total)
  upload_text "$1-repeated"
  chunks=$(($(metric hapax_dedup_chunks_total) - chunks))
  lookups=$(($(metric hapax_dedup_index_lookups_total) - lookups))
  record "$1-lookups" $((100 * lookups / chunks))
}

# upload_text SERIES
upload_text() {
  settle_hapax
  timed hapax_put first "$1-$ROUND" "$SCRATCH/text"
  record "$1" "$WALL_MS"
  verify first "$1-$ROUND" "$SCRATCH/text"
}
