# shellcheck shell=bash
# Bytes that neither repeat nor compress, up and down, in Hapax and in restic.

needs_random() { restic_prepare; }

bench_random() {
  noise random "$RANDOM_BYTES" >"$SCRATCH/random"
  target up speed 1
  target down speed 1
  compare_random "default settings"
  compare_random "with --no-direct-containers" --no-direct-containers
}

# compare_random TITLE [MORE_SERVE_ARGS...]
compare_random() {
  hapax_start "${@:2}"
  against_restic random_round
  heading "$(mib "$RANDOM_BYTES") MiB of random bytes, $1: medians of $ROUNDS, on a warm server"
  print_comparison
  report_server
  kill_server
}

random_round() {
  step up put first random "$SCRATCH/random"
  step down get first random
  verify first random "$SCRATCH/random"
}
