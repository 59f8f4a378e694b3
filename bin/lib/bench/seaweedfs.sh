# shellcheck shell=bash
# SeaweedFS in the benchmark: master, volume server and filer in one process, on loopback.

source "$LIB/conda.sh"

WEED=$CACHE/conda/seaweedfs/bin/weed

seaweedfs_prepare() {
  conda_installed seaweedfs || conda_install seaweedfs seaweedfs ||
    die "this needs micromamba, mamba or conda on PATH, to install SeaweedFS"
}

# Sets SEAWEEDFS_URL, the filer's. Its own folder, HOME and environment keep the user's settings out.
seaweedfs_start() {
  local folder=$SCRATCH/seaweedfs port=${URL##*:} service flags=()
  local -A url
  for service in master volume filer; do
    port=$(free_port $((port + 1)))
    flags+=("-$service.port.grpc=$port")
    SEAWEEDFS_SOCKETS+=("/tmp/seaweedfs-$service-grpc-$port.sock") # no flag moves these
    port=$(free_port $((port + 1)))
    flags+=("-$service.port=$port")
    url[$service]=http://127.0.0.1:$port
  done
  SEAWEEDFS_URL=${url[filer]}
  mkdir "$folder"
  env -i -C "$folder" HOME="$folder" TMPDIR="$folder" "$WEED" server -dir=. -filer \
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

seaweedfs_finish() {
  echo "SeaweedFS $("$WEED" version 2>/dev/null | awk 'NR == 1 { print $3 }'): through its filer," \
    "with fsync=true on each PUT, and without authentication or encryption."
  kill_and_wait "$SEAWEEDFS_PID"
  rm -f "${SEAWEEDFS_SOCKETS[@]}"
}
