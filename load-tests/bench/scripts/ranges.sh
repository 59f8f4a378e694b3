# shellcheck shell=bash
# How much of the blob store one small range of a large object reads, with every cache empty.

RANGE_BYTES=4096

needs_ranges() { load_corpus; }

bench_ranges() {
  local last=$((${#TARS[@]} - 1))
  noise ranges "$RANGE_OBJECT_BYTES" >"$SCRATCH/random"
  hapax_start
  put_tars
  hapax_put first random "$SCRATCH/random"
  heading "Ranges: KiB read from the blob store for $RANGE_BYTES bytes, at $RANGES offsets"
  measure_ranges "${TARS[last]##*/}" "tar-$last" "${TARS[last]}"
  measure_ranges "$(mib "$RANGE_OBJECT_BYTES") MiB of random bytes" random "$SCRATCH/random"
  kill_server
}

# seeded_offsets SEED LIMIT: RANGES of them, each below LIMIT.
seeded_offsets() {
  local high low
  noise "$1" $((8 * RANGES)) | od -An -v -tu4 -w8 | while read -r high low; do
    echo $((((high & 0xffffff) << 32 | low) % $2))
  done
}

# measure_ranges TITLE KEY FILE
measure_ranges() {
  local offset before after reads=() most
  say "ranges of $1"
  kill_server
  start_server
  before=$(metric hapax_container_read_bytes_total)
  for offset in $(seeded_offsets "$2" $(($(wc -c <"$3") - RANGE_BYTES + 1))); do
    get_object "${TOKENS[first]}" "$2" -r "$offset-$((offset + RANGE_BYTES - 1))" |
      cmp - <(dd if="$3" iflag=skip_bytes,count_bytes skip="$offset" count="$RANGE_BYTES" status=none) >&2 ||
      die "hapax did not give back the range at $offset of $3"
    after=$(metric hapax_container_read_bytes_total)
    reads+=($((after - before)))
    before=$after
  done
  most=$(maximum "${reads[@]}")
  ((most > 0)) || die "hapax_container_read_bytes_total did not move, so it measures nothing"
  echo "$1: the first after a restart $((reads[0] / 1024)), median $(($(median "${reads[@]}") / 1024))," \
    "maximum $((most / 1024)). Target at most 1024: $(verdict "$most <= $MIB")."
}
