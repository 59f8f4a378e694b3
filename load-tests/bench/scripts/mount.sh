# shellcheck shell=bash
# fio on the encrypting mount and on gocryptfs, and what the format costs on a disk image.

source "$LIB/tools.sh"

MOUNT_WORK=(write overwrite read randread randwrite)

needs_mount() {
  tools_prepare
  need_on_linux fusermount3:fuse3 fio:fio gocryptfs:gocryptfs mke2fs:e2fsprogs
  [[ -w /dev/fuse ]] || die "this needs /dev/fuse"
}

bench_mount() {
  local side pids=() work ours peer
  mkdir "$SCRATCH"/{hapax,gocryptfs}{,.stored}
  "$ROOT/bin/hapax" --quiet mount keygen "$SCRATCH/key"
  "$ROOT/bin/hapax" mount "$SCRATCH/hapax.stored" "$SCRATCH/hapax" --outer-key "file:$SCRATCH/key" >/dev/null &
  pids+=($!)
  gocryptfs -q -init -scryptn 10 -passfile "$SCRATCH/key" "$SCRATCH/gocryptfs.stored"
  gocryptfs -q -fg -nosyslog -passfile "$SCRATCH/key" "$SCRATCH/gocryptfs.stored" "$SCRATCH/gocryptfs" &
  pids+=($!)
  trap leave_mounts EXIT
  for side in hapax gocryptfs; do
    until mountpoint -q "$SCRATCH/$side"; do
      kill -0 "${pids[0]}" || die "Hapax's mount did not start"
      kill -0 "${pids[1]}" || die "gocryptfs did not start"
      sleep 0.2
    done
  done
  each_round mount_round
  heading "fio on a file of $(mib "$MOUNT_BYTES") MiB, in MiB/s: Hapax, gocryptfs, and the share"
  for work in "${MOUNT_WORK[@]}"; do
    ours=$(recorded_median "hapax-$work")
    peer=$(recorded_median "gocryptfs-$work")
    printf '%-10s %6d %6d %5s' "$work" $((ours / 1024)) $((peer / 1024)) "$(percent "$ours" "$peer")"
    [[ $work == rand* ]] || printf '  Target two thirds: %s' "$(verdict "3 * $ours >= 2 * $peer")"
    echo
  done
  report_mount_space
  unmount_both
  wait "${pids[@]}"
  trap leave_workdir EXIT
}

unmount_both() {
  fusermount3 -quz "$SCRATCH/hapax" || true
  fusermount3 -quz "$SCRATCH/gocryptfs" || true
}

leave_mounts() {
  local status=$?
  unmount_both
  set +e
  (exit "$status")
  leave_workdir
}

mount_round() {
  local side work shape
  rm -f "$SCRATCH"/{hapax,gocryptfs}/file
  for work in "${MOUNT_WORK[@]}"; do
    shape=(--bs=1M "--rw=${work#over}")
    [[ $work != rand* ]] || shape=(--bs=4k "--rw=$work" --runtime=3)
    for side in hapax gocryptfs; do
      sync -f "$SCRATCH"
      # Reads find the stored file in the page cache on both sides, so they measure the mounts.
      record "$side-$work" "$(fio --name="$work" "--filename=$SCRATCH/$side/file" "${shape[@]}" \
        "--size=$MOUNT_BYTES" --fallocate=none --create_on_open=1 --end_fsync=1 --randrepeat=0 \
        --refill_buffers --output-format=terse | awk -F ';' 'NF > 48 { print $7 + $48 }')"
    done
  done
}

# An ext4 image of the programs in /usr/bin and the JDK, with its libraries twice.
report_mount_space() {
  local image=$SCRATCH/image plain stored
  mkdir "$SCRATCH/tree"
  cp -a /usr/bin "$JAVA_HOME" "$SCRATCH/tree"
  cp -a "$JAVA_HOME/lib" "$SCRATCH/tree/again"
  mke2fs -q -t ext4 -b 4096 -d "$SCRATCH/tree" "$image" $(($(disk_bytes "$SCRATCH/tree") / 800))k >/dev/null
  rm -f "$SCRATCH/hapax/file"
  cp "$image" "$SCRATCH/hapax/image"
  cmp "$image" "$SCRATCH/hapax/image"
  plain=$(count_blocks "$image")
  # Its name is encrypted, and it is the only file.
  stored=$(count_blocks "$SCRATCH"/hapax.stored/*)
  heading "An ext4 image of $(mib "$(wc -c <"$image")") MiB"
  awk -v plain="$plain" -v stored="$stored" 'BEGIN {
    split(plain, p); split(stored, s)
    added = 100 * (s[1] / p[1] - 1); before = 100 * (1 - p[2] / p[1]); after = 100 * (1 - s[2] / s[1])
    printf "The format adds %.2f%%. Target under 2%%: %s.\n", added, added < 2 ? "met" : "MISSED"
    printf "4 KiB deduplication saves %.1f%% of the plaintext and %.1f%% of the ciphertext. Target within 2 points: %s.\n",
      before, after, before - after <= 2 ? "met" : "MISSED"
  }'
}

# count_blocks FILE: prints how many it has of 4 KiB, and how many distinct ones.
count_blocks() { tool blocks "$1"; }
