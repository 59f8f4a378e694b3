# shellcheck shell=bash
# What it costs to run the enclaves in processes of their own, as SGX does.

needs_process() { load_corpus; }

bench_process() {
  local mode
  for mode in simulated process; do
    hapax_start --enclave "$mode"
    each_round process_round "$mode"
    verify first tar-0 "${TARS[0]}"
    kill_server
  done
  heading "All tars, by where the enclaves run: medians of $ROUNDS, on warm servers"
  report_speed "In the server's process" simulated "$(corpus_bytes)"
  report_speed "With --enclave process" process "$(corpus_bytes)"
  report_speed_kept process simulated 85
}

# process_round SERIES
process_round() {
  hapax_renew
  settle_hapax
  cat "${TARS[@]}" >/dev/null
  timed put_tars
  record "$1" "$WALL_MS"
}

corpus_bytes() { stat -L -c %s "${TARS[@]}" | awk '{ sum += $1 } END { printf "%.0f\n", sum }'; }
