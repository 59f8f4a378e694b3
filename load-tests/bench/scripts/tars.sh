# shellcheck shell=bash
# Successive source tars in Hapax and in restic, on a warm server.

AGAIN_STEP="the last again, second tenant"
READ_STEP="read the last back"
STORED_STEP="all tars"

needs_tars() {
  restic_prepare
  load_corpus
}

# shellcheck disable=SC2153 # ROUNDS is a setting
bench_tars() {
  local i
  target "$(tar_step 0)" speed 1.3
  for ((i = 1; i < ${#TARS[@]}; i++)); do target "$(tar_step "$i")" speed 3; done
  target "$STORED_STEP" space 0.5
  target "$AGAIN_STEP" speed 1
  target "$READ_STEP" speed 1.3
  hapax_start
  against_restic tars_round

  heading "Source tars: medians of $ROUNDS, on a warm server"
  print_comparison
  hapax_finish
  restic_finish
  bench_cold_tar
}

bench_cold_tar() {
  local warm
  for ((ROUND = 1; ROUND <= ROUNDS; ROUND++)); do
    hapax_start
    cat "${TARS[0]}" >/dev/null
    timed hapax_put first tar "${TARS[0]}"
    record cold "$WALL_MS"
    kill_server
  done
  warm=$(result_median "$(tar_step 0)" 3)
  record warm "$warm"
  report_speed "The first tar, as a new server's first upload" cold "$(stat -L -c %s "${TARS[0]}")"
  report_speed_kept cold warm 80
}

tar_step() { echo "store ${TARS[$1]##*/}"; }

tars_round() {
  store_tars
  add_up "$STORED_STEP"
  repeat_and_read_tars
}

store_tars() {
  local i
  for i in "${!TARS[@]}"; do step "$(tar_step "$i")" put first "tar-$i" "${TARS[i]}"; done
}

repeat_and_read_tars() {
  local i last=$((${#TARS[@]} - 1))
  step "$AGAIN_STEP" put second again "${TARS[last]}"
  step "$READ_STEP" get first "tar-$last"
  say "comparing what comes back"
  for i in "${!TARS[@]}"; do verify first "tar-$i" "${TARS[i]}"; done
  verify second again "${TARS[last]}"
}
