# shellcheck shell=bash
# The seeded simulation, with one JVM for each core.

source "$LIB/test-program.sh"

# soak_simulate [--seeds N] [--from N] [--seed N]
soak_simulate() {
  local seeds=20000 from=1
  while (($# > 0)); do
    case $1 in
      --seeds) seeds=$(number "$1" "${2:-}") ;;
      --from) from=$(number "$1" "${2:-}") ;;
      --seed) from=$(number "$1" "${2:-}") seeds=1 ;;
      *) usage >&2 && exit 2 ;;
    esac
    shift 2
  done
  with_lock build build_test_programs simulation
  run_seeds "$from" "$seeds"
}

# run_seeds FIRST COUNT
run_seeds() {
  local next=$1 left=$2 jvms share pid status=0
  SIMULATION_PIDS=()
  # Background jobs of a script ignore Ctrl-C.
  trap 'kill "${SIMULATION_PIDS[@]}" 2>/dev/null; exit 130' INT TERM
  jvms=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
  # A JVM takes a few hundred seeds to warm up.
  ((jvms <= left / 200)) || jvms=$((left < 200 ? 1 : left / 200))
  for (( ; jvms > 0; jvms--)); do
    share=$((left / jvms))
    "$JAVA_HOME/bin/java" "@$ROOT/simulation/jvm-flags.txt" -cp "$TEST_CLASS_PATH" \
      dev.hapax.simulation.Soak "$next" "$share" &
    SIMULATION_PIDS+=($!)
    next=$((next + share)) left=$((left - share))
  done
  for pid in "${SIMULATION_PIDS[@]}"; do
    wait "$pid" || status=1
  done
  ((status == 0)) || die "some seeds failed"
  echo "All $2 seeds passed."
}
