# shellcheck shell=bash
# What each kind of work costs each service of a local cluster, and what a noisy tenant costs another.

source "$LIB/tools.sh"

CLUSTER_KINDS=(ingest dedup catalog keymgr broker seaweedfs)
CLUSTER_BYTES=$((1 << 30))

needs_cluster() {
  need_seaweedfs
  "$ROOT/bin/load" --help >/dev/null
}

bench_cluster() {
  local URL
  start_cluster
  noise cluster "$CLUSTER_BYTES" >"$SCRATCH/data"
  cluster_round warm-up >/dev/null
  heading "CPU seconds of a local cluster, less what it takes when idle"
  printf '%-28s %7s' work wall
  printf ' %9s' "${CLUSTER_KINDS[@]}"
  echo
  cluster_round measured
  heading "A quiet tenant beside a noisy one"
  cluster_load noisy --rate 10 --flood 100 --limit 2 --limit-concurrent 2 --duration 120s || true
  grep -E '"(p99Alone|p99Flooded|ratio|refused|admitted|wrong|lost)' "$SCRATCH/summary.json"
  stop_cluster
  trap leave_workdir EXIT
}

stop_cluster() {
  kill "$CLUSTER_PID" 2>/dev/null || true
  wait "$CLUSTER_PID" || true
}

# The kill in leave_workdir would leave the cluster's processes behind.
leave_cluster() {
  local status=$?
  stop_cluster
  set +e
  (exit "$status")
  leave_workdir
}

start_cluster() {
  exec_hapax cluster --data "$DATA" --recovery-dir "$WORK/recovery" </dev/null >"$WORK/server.log" 2>&1 &
  CLUSTER_PID=$!
  trap leave_cluster EXIT
  until grep -q 'is ready' "$WORK/server.log"; do
    kill -0 "$CLUSTER_PID" 2>/dev/null || die "the cluster did not start"
    sleep 1
  done
  URL=$(server_setting admin.env HAPAX_URL)
  ADMIN=$(server_setting admin.env HAPAX_ADMIN_TOKEN)
  export CURL_CA_BUNDLE=$DATA/tls/ca.crt
}

cluster_round() {
  hapax_renew
  IDLE_RATES=
  cluster_step "idle" sleep 20
  cluster_step "1 GiB, new" hapax_put first new "$SCRATCH/data"
  cluster_step "1 GiB, known" hapax_put first known "$SCRATCH/data"
  cluster_step "1 GiB, read" cluster_read
  head -c 16384 "$SCRATCH/data" >"$SCRATCH/small"
  cluster_step "4,000 x 16 KiB, written" cluster_small -T "$SCRATCH/small"
  cluster_step "4,000 x 16 KiB, read" cluster_small
}

cluster_read() { hapax_get first new | cmp - "$SCRATCH/data"; }

cluster_small() {
  api "${TOKENS[first]}" "/v1/buckets/$BUCKET/objects/small-[1-4000]" -f --no-progress-meter \
    --parallel --parallel-max 64 "$@" >/dev/null
}

cluster_load() {
  HAPAX_ADMIN_TOKEN=$ADMIN "$ROOT/bin/load" "$@" --url "$URL" --ca "$DATA/tls/ca.crt" --no-report \
    --results "$SCRATCH/load" --summary "$SCRATCH/summary.json" >"$SCRATCH/load.log"
}

# Prints each kind's CPU so far, summed over its processes.
cluster_cpu_ms() {
  local kind pid total
  for kind in "${CLUSTER_KINDS[@]}"; do
    total=0
    while read -r pid; do
      total=$((total + $(process_cpu_ms "$pid")))
    done < <(awk -v kind="$kind" '$2 == "pid" && index($1, kind) == 1 { print $3 }' "$WORK/server.log")
    printf '%s ' "$total"
  done
}

# cluster_step TITLE COMMAND...: the first step of a round sets the idle rates.
cluster_step() {
  local before after
  before=$(cluster_cpu_ms)
  timed "${@:2}"
  after=$(cluster_cpu_ms)
  awk -v title="$1" -v wall="$WALL_MS" -v before="$before" -v after="$after" -v idle="$IDLE_RATES" 'BEGIN {
    count = split(before, old); split(after, new); split(idle, rate)
    printf "%-28s %7.1f", title, wall / 1000
    for (i = 1; i <= count; i++) printf " %9.1f", (new[i] - old[i] - rate[i] * wall) / 1000
    print ""
  }'
  [[ -n $IDLE_RATES ]] || IDLE_RATES=$(awk -v wall="$WALL_MS" -v before="$before" -v after="$after" 'BEGIN {
    count = split(before, old); split(after, new)
    for (i = 1; i <= count; i++) printf "%f ", (new[i] - old[i]) / wall
  }')
}
