# shellcheck shell=bash
# One object far larger than the heap, piped in with no length given and read back.

# soak_large BYTES
soak_large() {
  local free hasher sent received
  free=$(df --output=avail -B1 "$WORK" | tail -n 1)
  ((free > $1)) || die "$WORK has only $(mib "$free") MiB free; set TMPDIR or a smaller --size"

  # Last on the command line, so that no other setting makes the test easier.
  HAPAX_JAVA_OPTS="${HAPAX_JAVA_OPTS:-} -Xmx1g"
  start_server
  watch_kafka
  TOKEN=$(server_setting tenant.env HAPAX_TOKEN)
  create_bucket "$TOKEN"

  say "uploading $(mib "$1") MiB"
  mkfifo "$WORK/copy"
  sha256 <"$WORK/copy" >"$WORK/sent" &
  hasher=$!
  timed upload_generated "$1" || die "the upload failed"
  wait "$hasher"
  report_transfer Upload "$1"

  say "downloading"
  timed download_hashed || die "the download failed"
  report_transfer Download "$1"

  sent=$(<"$WORK/sent") received=$(<"$WORK/received")
  [[ $sent == "$received" ]] || die "sent SHA-256 $sent, but received $received"
  echo "Identical: SHA-256 $sent"
  echo "Blob store: $(mib "$(file_bytes "$DATA/blobs")") MiB"
  report_server
}

upload_generated() { generate "$SEED" "$1" | tee "$WORK/copy" | put_object "$TOKEN" large -; }

download_hashed() { get_object "$TOKEN" large | sha256 >"$WORK/received"; }

# report_transfer LABEL BYTES
report_transfer() {
  echo "$1: $(seconds "$WALL_MS") s, $(mib $(($2 * 1000 / WALL_MS))) MiB/s"
}
