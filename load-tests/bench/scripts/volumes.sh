# shellcheck shell=bash
# fio on a volume under each of S2Dedup's four schemes, beside qemu-nbd serving a LUKS image.

source "$LIB/tools.sh"

VOLUME_POLICIES=(exact epoch estimated epoch-exact)
VOLUME_WORK=(write read randread randwrite flush)
VOLUME_DUPLICATES=(0 50)
SCATTERED_BLOCKS=5000

needs_volumes() { need_nbd_clients; }

# shellcheck disable=SC2034 # record reads ROUND
bench_volumes() {
  local policy share ROUND=0
  hapax_start
  say "warming up"
  fio_on_hapax exact 0
  ROUND=1
  for share in "${VOLUME_DUPLICATES[@]}"; do
    for policy in "${VOLUME_POLICIES[@]}"; do
      # Anew beside each scheme, so that the machine's noise hits both.
      fio_on_luks "$share"
      fio_on_hapax "$policy" "$share"
    done
    report_volumes "$share"
  done
  heading "hapax volume serve, after $SCATTERED_BLOCKS blocks were written and read all over a volume"
  volume_memory 1G
  volume_memory 16T
  kill_server
}

# fio_on_luks DUPLICATE_PERCENT
fio_on_luks() {
  local secret=(--object "secret,id=key,data=benchmark") image=$SCRATCH/disk.luks pid
  # qemu times its key derivation, and gives up when the kernel's clock did not tick meanwhile.
  for _ in {1..20}; do
    qemu-img create -q -f luks "${secret[@]}" -o key-secret=key,iter-time=10 "$image" "$VOLUME_BYTES" && break
  done
  qemu-nbd "${secret[@]}" --image-opts "driver=luks,key-secret=key,file.filename=$image" \
    --cache=none --persistent --socket "$SCRATCH/nbd" &
  pid=$!
  fio_series "luks-$1" "$1" "$pid"
  rm "$image"
}

# fio_on_hapax POLICY DUPLICATE_PERCENT
fio_on_hapax() {
  source_zone "\"privacy\":{\"policy\":\"$1\"}"
  as_tenant first volume create disk --size "$VOLUME_BYTES"
  exec_as_tenant first volume serve disk --socket "$SCRATCH/nbd" >/dev/null &
  fio_series "$1-$2" "$2" $!
}

# fio_series NAME DUPLICATE_PERCENT SERVER_PID: each kind of work in turn. It stops that server.
fio_series() {
  local work shape
  await_nbd "$1" "$3"
  for work in "${VOLUME_WORK[@]}"; do
    case $work in
      rand*) shape=("--rw=$work" --bs=4k --iodepth=32 "--runtime=$VOLUME_SECONDS") ;;
      flush) shape=(--rw=randwrite --bs=4k --iodepth=1 --fsync=1 "--runtime=$VOLUME_SECONDS") ;;
      *) shape=("--rw=$work" --bs=1M --iodepth=8) ;;
    esac
    settle_hapax
    # Both sides get one flush, at the end, and its time counts.
    record "$1-$work" "$(fio --name="$work" "${shape[@]}" --ioengine=nbd \
      "--uri=nbd+unix:///?socket=$SCRATCH/nbd" "--size=$VOLUME_BYTES" --end_fsync=1 --randrepeat=0 \
      --refill_buffers "--dedupe_percentage=$2" --output-format=terse |
      awk -F ';' 'NF > 48 { print $7 + $48 }')"
  done
  kill "$3"
  wait "$3" || die "the NBD server of $1 failed"
}

# report_volumes DUPLICATE_PERCENT
report_volumes() {
  local name work rate peer shown target
  heading "fio with $1% duplicates: MiB/s in sequence, IOPS at random and with a flush after each, and the share of qemu-nbd's"
  printf '%-12s' ""
  printf ' %22s' "${VOLUME_WORK[@]}"
  for name in luks "${VOLUME_POLICIES[@]}"; do
    printf '\n%-12s' "$name"
    for work in "${VOLUME_WORK[@]}"; do
      rate=$(recorded_median "$name-$1-$work")
      peer=$(recorded_median "luks-$1-$work")
      case $work in
        write) shown=$((rate / 1024)) target="100 * $rate >= 50 * $peer" ;;
        read) shown=$((rate / 1024)) target="100 * $rate >= 60 * $peer" ;;
        flush) shown=$((rate / 4)) target="$shown >= 100" ;;
        *) shown=$((rate / 4)) target="100 * $rate >= 25 * $peer" ;;
      esac
      printf ' %22s' "$shown$([[ $name == luks ]] || echo " $(percent "$rate" "$peer") $(verdict "$target")")"
    done
  done
  echo
}

# await_nbd NAME PID
await_nbd() {
  until [[ -S $SCRATCH/nbd ]]; do
    kill -0 "$2" 2>/dev/null || die "the NBD server of $1 did not start"
    sleep 0.1
  done
}

# volume_memory SIZE
volume_memory() {
  local pid
  source_zone '"privacy":{"policy":"exact"}'
  as_tenant first volume create disk --size "$1"
  exec_as_tenant first volume serve disk --socket "$SCRATCH/nbd" >/dev/null &
  pid=$!
  await_nbd "$1" "$pid"
  timed fio --name=scattered --rw=randwrite --bs=4k --iodepth=32 --ioengine=nbd \
    "--uri=nbd+unix:///?socket=$SCRATCH/nbd" "--size=$1" "--io_size=$((SCATTERED_BLOCKS * 4))k" \
    --random_generator=lfsr --norandommap --verify=crc32c --verify_state_save=0 --end_fsync=1 >/dev/null
  echo "$1: $(seconds "$WALL_MS") s, peak RSS $(mib "$(peak_rss_bytes "$pid")") MiB," \
    "live heap $(mib "$(SERVER_PID=$pid live_heap_bytes)") MiB."
  kill "$pid"
  wait "$pid" || die "the NBD server of $1 failed"
}
