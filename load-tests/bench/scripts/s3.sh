# shellcheck shell=bash
# The same S3 tools against Hapax and SeaweedFS.

source "$ROOT/load-tests/bench/scripts/seaweedfs.sh"
source "$LIB/tools.sh"

S3_FILES=2000
S3_FILE_BYTES=16384

needs_s3() {
  need_s3_clients
  seaweedfs_prepare
  load_corpus
}

bench_s3() {
  local store step added
  hapax_start
  seaweedfs_start with-s3
  each_round s3_round
  heading "S3, with the aws CLI's 8 MiB parts and with rclone: medians of $ROUNDS, on warm servers"
  for step in first second read small-up small-down; do
    for store in hapax seaweedfs; do
      printf '%-10s %-9s %6s s (ms: %s); server CPU %s s\n' "$step" "$store" \
        "$(seconds "$(recorded_median "$store-$step")")" "$(recorded "$store-$step")" \
        "$(seconds "$(recorded_median "$store-$step-cpu")")"
    done
  done
  added=$(recorded_median second-added)
  echo "In Hapax the first tar adds $(mib "$(recorded_median first-added)") MiB and the second" \
    "$(mib "$added") MiB. Target under 20: $(verdict "$added < 20 * $MIB")."
  echo "small: $S3_FILES files of $((S3_FILE_BYTES / 1024)) KiB, 64 at a time."
  seaweedfs_finish "through its S3 port, with signatures, and without syncs or encryption"
  kill_server
}

s3_round() {
  local store bucket=round-$ROUND
  api_call "$ADMIN" /v1/admin/zones -d "{\"name\":\"$bucket\"}" >/dev/null
  S3_KEY=$(api_call "$ADMIN" /v1/admin/tenants -d "{\"name\":\"$bucket\",\"zone\":\"$bucket\"}")
  rm -rf "$SCRATCH/files" && mkdir "$SCRATCH/files"
  noise "$bucket" $((S3_FILES * S3_FILE_BYTES)) | split -a 4 -b "$S3_FILE_BYTES" - "$SCRATCH/files/"
  for store in hapax seaweedfs; do s3_tool "$store" aws s3 mb "s3://$bucket" >/dev/null; done
  cat "${TARS[0]}" "${TARS[1]}" >/dev/null # into the page cache
  s3_step first true aws s3 cp --quiet "${TARS[0]}" "s3://$bucket/first"
  s3_step second true aws s3 cp --quiet "${TARS[1]}" "s3://$bucket/second"
  s3_step read verify_s3_tar aws s3 cp --quiet "s3://$bucket/second" "$SCRATCH/back"
  s3_step small-up true rclone copy --transfers 64 "$SCRATCH/files" "store:$bucket/files"
  s3_step small-down verify_s3_files rclone copy --transfers 64 "store:$bucket/files" "$SCRATCH/back"
  s3_tool seaweedfs rclone purge "store:$bucket" # it keeps every byte, and the disk would fill
}

# s3_step LABEL CHECK TOOL ARGS...: on each store in turn, with the check after it.
s3_step() {
  local store cpu bytes
  bytes=$(hapax_stored_bytes)
  for store in hapax seaweedfs; do
    cpu=$("${store}_server_cpu_ms")
    timed s3_tool "$store" "${@:3}" || die "$store failed at: $1"
    settle "${store}_server_cpu_ms"
    say "$store: $1: $(seconds "$WALL_MS") s"
    record "$store-$1" "$WALL_MS"
    record "$store-$1-cpu" $((SETTLED_CPU_MS - cpu))
    "$2" || die "$store gave back other bytes at: $1"
    rm -rf "$SCRATCH/back"
  done
  record "$1-added" $(($(hapax_stored_bytes) - bytes))
}

verify_s3_tar() { cmp "$SCRATCH/back" "${TARS[1]}" >&2; }

verify_s3_files() { diff -rq "$SCRATCH/back" "$SCRATCH/files" >&2; }

# s3_tool STORE TOOL ARGS...: with none of the user's own settings.
s3_tool() {
  local endpoint=$SEAWEEDFS_S3_URL id=$SEAWEEDFS_KEY secret=$SEAWEEDFS_KEY option=()
  if [[ $1 == hapax ]]; then
    endpoint=$(server_setting tenant.env AWS_ENDPOINT_URL)
    id=$(json_text accessKeyId <<<"$S3_KEY")
    secret=$(json_text secretAccessKey <<<"$S3_KEY")
  fi
  if [[ $2 == aws ]]; then option=(--endpoint-url "$endpoint"); else option=(--log-level ERROR); fi
  env -i PATH="$PATH" HOME="$SCRATCH" AWS_ACCESS_KEY_ID="$id" AWS_SECRET_ACCESS_KEY="$secret" \
    AWS_DEFAULT_REGION=us-east-1 AWS_EC2_METADATA_DISABLED=true \
    RCLONE_CONFIG_STORE_TYPE=s3 RCLONE_CONFIG_STORE_PROVIDER=Other RCLONE_CONFIG_STORE_ENDPOINT="$endpoint" \
    RCLONE_CONFIG_STORE_ACCESS_KEY_ID="$id" RCLONE_CONFIG_STORE_SECRET_ACCESS_KEY="$secret" \
    "${HAPAX_S3_CLIENTS:+$HAPAX_S3_CLIENTS/}$2" "${option[@]}" "${@:3}"
}
