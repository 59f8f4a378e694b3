# shellcheck shell=bash
# What fragmentation costs: the newest of many versions has its chunks among those of all the others.

# With chunks of about 24 KiB, that is one in a hundred.
BYTES_PER_EDIT=$((100 * 24 * 1024))

needs_versions() {
  tools_prepare
  load_corpus
}

bench_versions() {
  local first=$SCRATCH/first newest=$SCRATCH/newest bytes edits base stored
  # The members without their headers. An insertion would break a tar's framing, so the next version
  # would be cut in another way and share little with the first.
  head -c "$VERSION_BYTES" <(tar -xOf "${TARS[0]}" 2>/dev/null) >"$first"
  bytes=$(wc -c <"$first")
  ((bytes > 0)) || die "tar finds no content in ${TARS[0]}"
  edits=$((1 + bytes / BYTES_PER_EDIT))
  hapax_start
  hapax_put first version-1 "$first"
  base=$(hapax_stored_bytes)
  put_later_versions "$edits"
  stored=$(hapax_stored_bytes)
  each_round versions_round

  heading "$VERSIONS versions of $(mib "$bytes") MiB, with $edits edits each:" \
    "medians of $ROUNDS, on a warm server"
  echo "The first takes $(mib "$base") MiB, and all the others $(mib $((stored - base))) MiB."
  report_speed "Reading the first" first "$bytes"
  report_speed "Reading the newest" newest "$(wc -c <"$newest")"
  report_speed_kept newest first 70
  echo "From the blob store, the first reads $(mib "$(recorded_median first-read)") MiB" \
    "and the newest $(mib "$(recorded_median newest-read)") MiB."
  kill_server
}

# put_later_versions EDITS
put_later_versions() {
  local version
  cp "$SCRATCH/first" "$SCRATCH/newest"
  for ((version = 2; version <= VERSIONS; version++)); do
    say "storing version $version of $VERSIONS"
    tool edit "$version" "$1" "$SCRATCH/newest" >"$SCRATCH/next"
    mv "$SCRATCH/next" "$SCRATCH/newest"
    hapax_put first "version-$version" "$SCRATCH/newest"
  done
}

versions_round() {
  read_version first version-1
  read_version newest "version-$VERSIONS"
  verify first version-1 "$SCRATCH/first"
  verify first "version-$VERSIONS" "$SCRATCH/newest"
}

# read_version SERIES KEY
read_version() {
  local before
  before=$(metric hapax_container_read_bytes_total)
  settle_hapax
  timed hapax_get first "$2" >/dev/null
  record "$1" "$WALL_MS"
  record "$1-read" $(($(metric hapax_container_read_bytes_total) - before))
}
