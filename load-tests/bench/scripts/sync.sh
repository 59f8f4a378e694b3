# shellcheck shell=bash
# hapax sync of source files into a sealed bucket, beside a restic backup of the same files.

SYNC_STEP="sync"

needs_sync() {
  restic_prepare
  load_corpus
}

bench_sync() {
  local ours theirs
  unpack_first_files "$SYNC_FILES" "$SCRATCH/tree"
  : >"$SCRATCH/targets"
  hapax_start
  against_restic sync_round
  heading "$SYNC_FILES source files of $(mib "$(file_bytes "$SCRATCH/tree")") MiB: medians of $ROUNDS, on a warm server"
  print_comparison
  ours=$(result_median "$SYNC_STEP" 3) theirs=$(result_median "$SYNC_STEP" 3 restic)
  echo "The sync takes $(percent "$ours" "$theirs") of restic's time. Target under 600%: $(verdict "$ours < 6 * $theirs")."
  kill_server
}

# unpack_first_files COUNT FOLDER: the first tar's first regular files.
unpack_first_files() {
  mkdir "$2"
  tar -tvf "${TARS[0]}" | awk -v count="$1" '/^-/ && n++ < count { print $NF }' |
    tar -xf "${TARS[0]}" -C "$2" --strip-components 1 --files-from -
}

hapax_sync() { as_tenant "$1" sync "$2" b; }

restic_sync() { restic_backup "$@"; }

sync_round() {
  new_backup_buckets
  BEFORE_STEP=cache_folder step "$SYNC_STEP" sync first "$SCRATCH/tree"
  BEFORE_STEP=cache_names step unchanged sync first "$SCRATCH/tree"
  ((ROUND == ROUNDS)) || return 0
  say "comparing what comes back"
  as_tenant first sync b "$SCRATCH/back"
  diff -r "$SCRATCH/tree" "$SCRATCH/back" >&2 || die "hapax did not give back the tree"
}
