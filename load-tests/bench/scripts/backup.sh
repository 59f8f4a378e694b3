# shellcheck shell=bash
# hapax backup in a sealed bucket: beside restic, night after night, and on a million files.

ONE_FILE=fs/ext4/inode.c
NIGHTLY_FILES=100
MAX_CLIENT_MIB=512

needs_backup() {
  restic_prepare
  load_corpus
  tools_prepare
  have python3 || die "this needs python3, to make its files"
}

bench_backup() {
  local i LINK LINK_PID
  for i in 0 1; do
    mkdir "$SCRATCH/tree-$i"
    tar -xf "${TARS[i]}" -C "$SCRATCH/tree-$i" --strip-components 1
  done
  target "first backup" speed 1.3
  target unchanged speed 1.5
  target "next version" speed 1.5
  target "all three" space 0.95
  target restore speed 1
  hapax_start
  against_restic backup_round
  heading "Backups of $(find "$SCRATCH/tree-0" -type f | wc -l) files: medians of $ROUNDS, on a warm server"
  print_comparison
  report_backup_limits
  restic_finish

  start_link
  bench_nights
  bench_large_file
  kill_and_wait "$LINK_PID"
  rm -rf "$SCRATCH"/tree-*
  bench_many_files
  kill_server
}

hapax_backup() { (cd "$2" && as_tenant "$1" backup create b .); }

restic_backup() { (cd "$2" && run_restic backup --host "$1" .); }

hapax_restore() { as_tenant "$1" backup restore b latest "$2/hapax" "${@:3}"; }

restic_restore() { run_restic restore --host "$1" --target "$2/restic" latest "${@:3}" >/dev/null; }

# cache_folder TENANT FOLDER
cache_folder() { tar -cf - -C "$2" . | wc -c >/dev/null; }

# cache_names TENANT FOLDER
cache_names() { du -s "$2" >/dev/null; }

new_backup_buckets() {
  local tenant
  for tenant in first second; do
    rm -rf "$SCRATCH/config-$tenant"
    as_tenant "$tenant" mb b
  done
}

backup_round() {
  local out=$SCRATCH/out-$ROUND store
  new_backup_buckets
  BEFORE_STEP=cache_folder step "first backup" backup first "$SCRATCH/tree-0"
  BEFORE_STEP=cache_names step unchanged backup first "$SCRATCH/tree-0"
  BEFORE_STEP=cache_folder step "next version" backup first "$SCRATCH/tree-1"
  add_up "all three"
  step restore restore first "$out"
  step "one file" restore first "$out-one" --include "$ONE_FILE"
  BEFORE_STEP=cache_folder step "first backup, second tenant" backup second "$SCRATCH/tree-0"
  say "comparing what comes back"
  for store in "${STORES[@]}"; do
    diff -r --no-dereference "$SCRATCH/tree-1" "$out/$store" >&2 || die "$store did not give back the tree"
    cmp "$SCRATCH/tree-1/$ONE_FILE" "$out-one/$store/$ONE_FILE" >&2 || die "$store did not give back $ONE_FILE"
  done
  rm -rf "$out" "$out-one"
}

report_backup_limits() {
  local one first second
  one=$(result_median "one file" 3)
  first=$(result_median "first backup" 5)
  second=$(result_median "first backup, second tenant" 5)
  echo "One file comes back in $(seconds "$one") s. Target under 3 s: $(verdict "$one < 3000")."
  echo "The second tenant adds $(seconds $((100000 * second / first)))% of the first's space." \
    "Target under 5%: $(verdict "100 * $second < 5 * $first")."
}

quota_used() { api_call "${TOKENS[first]}" /v1/usage | sed 's/.*"logicalBytes":\([0-9]*\).*/\1/'; }

# backup_over_link FOLDER: sets SENT to the bytes that the client has sent.
backup_over_link() {
  local before
  before=$(<"$SCRATCH/sent")
  URL=$LINK hapax_backup first "$1"
  SENT=$(($(<"$SCRATCH/sent") - before))
}

bench_nights() {
  local tree=$SCRATCH/tree-0 night first changed=0 added file SENT
  hapax_renew
  new_backup_buckets
  hapax_backup first "$tree"
  first=$(quota_used)
  for ((night = 2; night <= NIGHTS; night++)); do
    while IFS= read -r file; do
      echo "night $night" >>"$file"
      changed=$((changed + $(wc -c <"$file")))
    done < <(find "$tree" -type f | sort | shuf -n "$NIGHTLY_FILES" --random-source <(tail -c "+$((night * MIB))" "${TARS[0]}"))
    hapax_backup first "$tree"
  done
  added=$(($(quota_used) - first))
  backup_over_link "$tree"
  as_tenant first backup restore b latest "$SCRATCH/out"
  diff -r --no-dereference "$tree" "$SCRATCH/out" >&2 || die "the last night did not come back"
  rm -rf "$SCRATCH/out"

  heading "$NIGHTS nights, in each of which $NIGHTLY_FILES random files grow by a line"
  echo "The first takes $(mib "$first") MiB of the quota, for $(mib "$(file_bytes "$tree")") MiB of files." \
    "The others add $(mib "$added") MiB, for $(mib "$changed") MiB of changed files."
  echo "An unchanged night sends $((SENT / 1024)) KiB. Target under 100 KiB: $(verdict "$SENT < 100 * 1024")."
}

bench_large_file() {
  local folder=$SCRATCH/large SENT
  mkdir "$folder"
  head -c "$LARGE_FILE_BYTES" /dev/urandom >"$folder/disk"
  hapax_backup first "$folder"
  dd if=/dev/urandom of="$folder/disk" bs=1M count=1 iflag=fullblock oflag=seek_bytes seek=$((LARGE_FILE_BYTES / 3)) conv=notrunc status=none
  backup_over_link "$folder"
  as_tenant first backup dump b latest disk | cmp - "$folder/disk" || die "the large file did not come back"
  rm -r "$folder"
  echo "After 1 MiB of a file of $(mib "$LARGE_FILE_BYTES") MiB has changed in place, a night sends $(mib "$SENT") MiB." \
    "Target under 20 MiB: $(verdict "$SENT < 20 * $MIB")."
}

# Each is different, and too large to lie in its folder's node.
make_many_files() {
  python3 - "$1" "$MANY_FILES" <<'PYTHON'
import os, sys
root, count = sys.argv[1], int(sys.argv[2])
for number in range(count):
    folder = f"{root}/large" if number < count // 5 else f"{root}/{number // 10000}/{number // 100}"
    if number % 100 == 0 or number == count // 5:
        os.makedirs(folder, exist_ok=True)
    with open(f"{folder}/file-{number:07}.txt", "w") as file:
        file.write(f"line {number:07}\n" * 24)
PYTHON
}

# client_peak TITLE ARGS...: runs hapax backup, and reports its time and its peak of resident memory.
client_peak() {
  local started pid peak=0 now
  started=$(now_ms)
  exec_as_tenant first backup "${@:2}" >/dev/null &
  pid=$!
  while now=$(peak_rss_bytes "$pid" 2>/dev/null) && [[ -n $now ]]; do
    peak=$now
    sleep 0.1
  done
  wait "$pid" || die "it failed at: $1"
  echo "$1: $(seconds $(($(now_ms) - started))) s, $(mib "$peak") MiB." \
    "Target under $MAX_CLIENT_MIB MiB: $(verdict "$peak < $MAX_CLIENT_MIB * $MIB")."
}

bench_many_files() {
  local folder=$SCRATCH/many
  say "making $MANY_FILES files"
  make_many_files "$folder"
  hapax_renew
  new_backup_buckets
  heading "The client's memory for $MANY_FILES files, $((MANY_FILES / 5)) of them in one folder"
  client_peak "The first backup" create b "$folder"
  head -c 100M /dev/urandom >"$folder/large/changed"
  client_peak "The next, with a new file of 100 MiB" create b "$folder"
  client_peak "Forgetting the first" forget b --keep-last 1
  client_peak "Verifying all data" verify b --read-data
  client_peak "Restoring" restore b latest "$SCRATCH/out"
  diff -r "$folder" "$SCRATCH/out$folder" >&2 || die "the files did not come back"
}
