# shellcheck shell=bash
# kill -9 under load and collection, again and again. What was acknowledged must read back; an
# upload that the kill cut off must be whole or absent.

UPLOADERS=4
RESTART_LIMIT_SECONDS=20
FULL_LOAD_MS=4000
ROUNDS_PER_WHOLE_CYCLE=5
LONGEST_CYCLE_MS=600000

# soak_kill ROUNDS
soak_kill() {
  local round slowest_ms=0 acknowledged cycles
  RANDOM=$SEED

  # Time a start in a folder that is then thrown away, so that kills can fall anywhere in one.
  start_server
  kill_server
  rm -rf "$DATA"

  echo "The very first start:"
  kill_during_start
  restart
  TOKEN=$(server_setting tenant.env HAPAX_TOKEN)
  ADMIN=$(server_setting admin.env HAPAX_ADMIN_TOKEN)
  create_bucket "$TOKEN"

  for ((round = 1; round <= $1; round++)); do
    echo "Round $round of $1:"
    kill_during_uploads "$round"
    if ((RANDOM % 3 == 0)); then kill_during_start; fi
    restart
    verify_uploads "$WORK/uploads-$round"
  done

  echo "All rounds again:" # a later kill may have damaged an earlier object
  cat "$WORK"/uploads-* >"$WORK/all-uploads"
  verify_uploads "$WORK/all-uploads"
  acknowledged=$(grep -c '^acknowledged' "$WORK/all-uploads") ||
    die "no upload was ever acknowledged, so nothing was tested"
  cycles=$(grep -c . "$WORK/cycles") || die "no cycle ever finished, so collection was not tested"
  verify_nothing_stays "$WORK/all-uploads"
  echo "Passed: $acknowledged acknowledged objects, $cycles finished cycles;" \
    "slowest restart $(seconds "$slowest_ms") s"
  echo "The kills met cycles in these phases:"
  sort "$WORK/phases" | uniq -c
}

# verify_nothing_stays LIST
verify_nothing_stays() {
  local key
  run_job "$ADMIN" scrub '{}' | grep -q '"damagedObjects":0,"damagedSegments":0' ||
    die "a scrub found damage"
  while read -r _ key _; do delete_object "$TOKEN" "$key" 2>/dev/null || true; done <"$1"
  run_job "$ADMIN" gc '{"graceSeconds":0}' >/dev/null
  (($(file_bytes "$DATA/blobs") < MIB)) || die "deleting everything left 1 MiB or more"
}

collect_until_killed() {
  while run_job "$ADMIN" gc '{"graceSeconds":0}' 2>"$WORK/cycle.error"; do :; done >>"$WORK/cycles"
  [[ -e $WORK/killing ]] || { cat "$WORK/cycle.error" >&2 && return 1; }
}

# sleep_up_to MS: sets SLEPT.
sleep_up_to() {
  local ms=$((RANDOM * $1 / 32768))
  SLEPT=$((ms / 1000)).$(printf %03d $((ms % 1000)))
  sleep "$SLEPT"
}

kill_during_start() {
  spawn_server
  sleep_up_to "$READY_MS"
  kill_server
  echo "  killed $SLEPT s into start-up"
}

restart() {
  spawn_server
  await_server "$RESTART_LIMIT_SECONDS"
  slowest_ms=$((READY_MS > slowest_ms ? READY_MS : slowest_ms))
  echo "  ready again in $(seconds "$READY_MS") s"
}

# Waits for one more cycle to finish, and sets CYCLE_MS.
await_cycle() {
  local finished started
  finished=$(wc -l <"$WORK/cycles")
  started=$(now_ms)
  while (($(wc -l <"$WORK/cycles") == finished)); do
    (($(now_ms) - started < LONGEST_CYCLE_MS)) || die "no cycle finished: $(<"$WORK/cycle.error")"
    sleep 0.2
  done
  CYCLE_MS=$(($(now_ms) - started))
  echo "  a cycle finished after $(seconds "$CYCLE_MS") s"
}

# kill_during_uploads ROUND
kill_during_uploads() {
  local uploader pids=() pid own_seed phase
  rm -f "$WORK/killing" "$WORK/full-load"
  for ((uploader = 0; uploader < UPLOADERS; uploader++)); do
    own_seed=$RANDOM # drawn here: a background job would draw from a fresh sequence
    upload_until_killed "$1-$uploader" "$own_seed" >>"$WORK/uploads-$1" &
    pids+=($!)
  done
  : >>"$WORK/cycles"
  collect_until_killed &
  pids+=($!)
  # Some rounds let a cycle finish, so that the others know how long a kill may wait to meet any
  # phase. Full load comes last: all the time, it would fill the store faster than cycles can end.
  if (($1 % ROUNDS_PER_WHOLE_CYCLE == 1)); then await_cycle; else sleep_up_to "$CYCLE_MS"; fi
  touch "$WORK/full-load"
  sleep_up_to "$FULL_LOAD_MS"
  phase=$(api_call "$ADMIN" /v1/admin/jobs | tr '{' '\n' | grep -A 1 '"gc","state":"running"' |
    sed -n 's/^"phase":"\([^"]*\)".*/\1/p' || true)
  touch "$WORK/killing"
  kill_server
  echo "${phase:-starting}" >>"$WORK/phases"
  echo "  killed $SLEPT s into the full load, in the phase ${phase:-starting}"
  for pid in "${pids[@]}"; do wait "$pid" || die "an upload or a cycle failed before the kill"; done
}

# Sets SIZE. Empty, tiny, small and large objects each take their own path through the server.
choose_size() {
  local limits=(0 4096 4096 $((256 << 10)) $((256 << 10)) $((4 * MIB)) $((4 * MIB)) $((50 * MIB)))
  local limit=${limits[RANDOM % ${#limits[@]}]}
  [[ -e $WORK/full-load ]] || limit=$((limit < 4 * MIB ? limit : MIB))
  SIZE=$(((RANDOM << 15 | RANDOM) % (limit + 1)))
}

# upload_until_killed NAME SEED: prints "acknowledged|cut-off KEY SHA256" for each object that
# must or may be there.
upload_until_killed() {
  local file=$WORK/body-$1 n key content hash from
  RANDOM=$2
  for ((n = 0; ; n++)); do
    key=$1-$n
    for _ in {1..10}; do [[ -e $WORK/full-load ]] || sleep 0.1; done
    choose_size
    # A third share their bytes with others, so a kill also meets deduplication.
    content=$((RANDOM % 3 == 0 ? RANDOM % 4 : -1))
    ((content >= 0)) || content=$key
    generate "$SEED/$content" "$SIZE" >"$file"
    hash=$(sha256 <"$file")
    from=$file
    ((RANDOM % 2)) || from=- # with no length given
    # shellcheck disable=SC2094 # the file is only read
    put_object "$TOKEN" "$key" "$from" <"$file" 2>"$file.error" || break
    # Half are deleted, so that cycles have work and uploads meet chunks that are being collected.
    case $((RANDOM % 4)) in
      0 | 1) delete_object "$TOKEN" "$key" 2>"$file.error" || break ;;
      2) echo "acknowledged $key $hash" ;;
      3)
        echo "cut-off $key-copy $hash"
        copy_object "$TOKEN" "$key-copy" "$key" 2>"$file.error" || break
        echo "acknowledged $key-copy $hash"
        delete_object "$TOKEN" "$key" 2>"$file.error" || break
        ;;
    esac
  done
  if [[ ! -e $WORK/killing ]]; then
    cat "$file.error" >&2
    return 1
  fi
  echo "cut-off $key $hash"
  rm "$file" "$file.error"
}

# verify_uploads LIST
verify_uploads() {
  local outcome key hash status count=0
  while read -r outcome key hash; do
    : >"$WORK/body" # curl may not touch the file for an empty object
    if status=$(get_object "$TOKEN" "$key" -o "$WORK/body" -w '%{http_code}' 2>"$WORK/error"); then
      [[ $(sha256 <"$WORK/body") == "$hash" ]] || die "$outcome object $key has the wrong bytes"
      count=$((count + 1))
    elif [[ $outcome != cut-off || $status != 404 ]]; then
      die "$outcome object $key does not read back: $(<"$WORK/error")"
    fi
  done <"$1"
  echo "  $count objects read back"
}
