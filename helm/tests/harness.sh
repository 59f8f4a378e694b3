# shellcheck shell=bash
# What all the chart's tests share.

# shellcheck disable=SC2034 # read by the other files here
CHART=$ROOT/helm/hapax FIXTURES=$ROOT/helm/tests PROFILES=()
for values in "$CHART"/ci/*-values.yaml; do PROFILES+=("$(basename "$values" -values.yaml)"); done

# Process ids by the name of their log. No wait goes on once one of them has ended.
declare -A RUNNING

make_harness() {
  make_workdir
  mkdir "$WORK/logs"
  trap leave_harness EXIT
}

leave_harness() {
  local status=$? log
  if ((status != 0 && status != 130 && status != 143)); then
    say "FAILED: ${CHECKING:-setting up}"
    for log in "$WORK"/logs/pod-*; do [[ ! -s $log ]] || tail -v -n 8 "$log" | cut -c -600 >&2; done
    rm -rf "$CACHE/chart-test-logs"
    cp -R "$WORK/logs" "$CACHE/chart-test-logs"
    say "the logs are kept in $CACHE/chart-test-logs"
  fi
  leave_workdir
}

# keep_running NAME PID
keep_running() { RUNNING[$1]=$2; }

# let_go NAME
let_go() { unset "RUNNING[$1]"; }

# check CLAIM FUNCTION
check() {
  CHECKING=$1
  "$2"
  printf 'ok %3d s  %s\n' "$SECONDS" "$1"
  CHECKING=
}

# same WHAT EXPECTED ACTUAL
same() { [[ $2 == "$3" ]] || die "$1: expected '$2', got '$3'"; }

# eventually SECONDS WHAT COMMAND...
eventually() {
  local deadline=$((SECONDS + $1)) name
  until ("${@:3}") >"$WORK/attempt" 2>&1; do
    for name in "${!RUNNING[@]}"; do
      kill -0 "${RUNNING[$name]}" 2>/dev/null || die "$name has exited: $(tail -n 5 "$WORK/logs/$name")"
    done
    ((SECONDS < deadline)) || die "waited $1 s for $2: $(tail -n 5 "$WORK/attempt")"
    sleep 0.5
  done
}

# quietly COMMAND...: shows its output only if it fails.
quietly() { "$@" >"$WORK/output" 2>&1 || die "$(cat "$WORK/output")"; }

# With none of the user's settings, so that it can reach no cluster but the test's.
helm() { env -i HOME="$WORK" KUBECONFIG="$WORK/kubeconfig" "$HELM" "$@"; }
