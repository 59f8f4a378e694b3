# shellcheck shell=bash
# SeaweedFS in the benchmark: master, volume server and filer in one process, on loopback.

source "$LIB/conda.sh"

WEED=$CACHE/conda/seaweedfs/bin/weed

SEAWEEDFS_KEY=benchmark

seaweedfs_prepare() {
  conda_installed seaweedfs || conda_install seaweedfs seaweedfs ||
    die "this needs micromamba, mamba or conda on PATH, to install SeaweedFS"
}

# seaweedfs_start filer-only|with-s3: sets SEAWEEDFS_URL, the filer's, and SEAWEEDFS_S3_URL. Its own folder,
# HOME and environment keep the user's settings out.
seaweedfs_start() {
  local folder=$SCRATCH/seaweedfs port=${URL##*:} service flags=() services=(master volume filer)
  local -A url
  if [[ $1 == with-s3 ]]; then
    services+=(s3)
    # Each bucket takes seven volumes.
    flags+=(-s3 -s3.ip.bind=127.0.0.1 -s3.port.iceberg=0 -s3.localSocket=s3.sock -volume.max=100
      -master.volumeSizeLimitMB=1024)
  fi
  for service in "${services[@]}"; do
    port=$(free_port $((port + 1)))
    flags+=("-$service.port.grpc=$port")
    SEAWEEDFS_SOCKETS+=("/tmp/seaweedfs-$service-grpc-$port.sock") # no flag moves these
    port=$(free_port $((port + 1)))
    flags+=("-$service.port=$port")
    url[$service]=http://127.0.0.1:$port
  done
  SEAWEEDFS_URL=${url[filer]}
  # shellcheck disable=SC2034 # read by s3.sh
  SEAWEEDFS_S3_URL=${url[s3]:-}
  mkdir "$folder"
  env -i -C "$folder" HOME="$folder" TMPDIR="$folder" AWS_ACCESS_KEY_ID="$SEAWEEDFS_KEY" \
    AWS_SECRET_ACCESS_KEY="$SEAWEEDFS_KEY" "$WEED" server -dir=. -filer \
    -ip=127.0.0.1 -ip.bind=127.0.0.1 "${flags[@]}" -filer.localSocket=filer.sock \
    -master.telemetry=false </dev/null >"$SCRATCH/seaweedfs.log" 2>&1 &
  SEAWEEDFS_PID=$!
  await_seaweedfs "${url[master]}"
}

# await_seaweedfs MASTER_URL: the first write makes the master add volumes, and until it is through,
# a burst of writes gets errors. A request for one more volume waits for that.
await_seaweedfs() {
  local deadline=$((SECONDS + 120))
  until { http --max-time 30 -f -T "$ROOT/LICENSE" "$SEAWEEDFS_URL/ready" &&
    http --max-time 60 -f "$1/vol/grow?count=1"; } >/dev/null 2>&1; do
    if ! kill -0 "$SEAWEEDFS_PID" 2>/dev/null || ((SECONDS > deadline)); then
      tail -n 20 "$SCRATCH/seaweedfs.log" >&2
      die "SeaweedFS did not start"
    fi
    sleep 0.5
  done
}

seaweedfs_server_cpu_ms() { process_cpu_ms "$SEAWEEDFS_PID"; }

# seaweedfs_finish HOW: how it was used.
seaweedfs_finish() {
  echo "SeaweedFS $("$WEED" version 2>/dev/null | awk 'NR == 1 { print $3 }'): $1."
  kill_and_wait "$SEAWEEDFS_PID"
  rm -f "${SEAWEEDFS_SOCKETS[@]}"
}
