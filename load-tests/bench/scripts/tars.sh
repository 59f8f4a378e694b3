# shellcheck shell=bash
# Successive source tars in Hapax and in restic, on a warm server.

AGAIN_STEP="the last again, second tenant"
READ_STEP="read the last back"
STORED_STEP="all tars"

needs_tars() {
  restic_prepare
  load_corpus
}

bench_tars() {
  local i cold
  target "$(tar_step 0)" speed 1.3
  for ((i = 1; i < ${#TARS[@]}; i++)); do target "$(tar_step "$i")" speed 3; done
  target "$STORED_STEP" space 0.5
  target "$AGAIN_STEP" speed 1
  target "$READ_STEP" speed 1.3
  hapax_start
  against_restic tars_round

  heading "Source tars: medians of $ROUNDS, on a warm server"
  print_comparison
  read -r -a cold < <(head -n 1 "$SCRATCH/results" | cut -f 3,4)
  echo "On the cold server, the first tar took $(seconds "${cold[0]}") s and $(seconds "${cold[1]}") s of CPU."
  hapax_finish
  restic_finish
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
