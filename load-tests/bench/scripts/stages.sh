# shellcheck shell=bash
# CPU per stage. JFR samples the Java threads by their CPU time; /proc tells the others', and the sum.

needs_stages() {
  tools_prepare
  load_corpus
  ((${#TARS[@]} > 1)) || die "--stages needs two tars"
}

bench_stages() {
  hapax_start
  server_jcmd JFR.configure stackdepth=256 "repositorypath=\"$SCRATCH/jfr\"" >/dev/null
  server_jcmd JFR.start name=stages "settings=\"$ROOT/load-tests/bench/scripts/cpu-time.jfc\"" maxsize=0 >"$SCRATCH/jcmd"
  grep -q 'Started recording' "$SCRATCH/jcmd" || die "JFR did not start: $(<"$SCRATCH/jcmd")"
  each_round round_from_scratch stages_round
  server_jcmd JFR.stop name=stages "filename=\"$SCRATCH/stages.jfr\"" >/dev/null
  kill_server
  tool stages "$SCRATCH/stages.jfr" "$SCRATCH/windows" >"$SCRATCH/sampled"
  heading "CPU seconds per stage: means of $ROUNDS, on a warm server"
  awk -v rounds="$ROUNDS" -f "$ROOT/load-tests/bench/scripts/stages.awk" "$SCRATCH/sampled" "$SCRATCH/measured"
}

stages_round() {
  profile "first tar" hapax_put first tar-0 "${TARS[0]}"
  profile "second tar" hapax_put first tar-1 "${TARS[1]}"
  profile "that again" hapax_put first again "${TARS[1]}"
  profile "reading it" hapax_get first tar-1
  verify first tar-0 "${TARS[0]}"
  verify first tar-1 "${TARS[1]}"
  verify first again "${TARS[1]}"
}

# profile LABEL COMMAND...: from its start until the server has settled.
profile() {
  local from cpu
  from=$(now_ms)
  cpu=$(hapax_server_cpu_ms)
  thread_cpu_ms "$SERVER_PID" >"$SCRATCH/threads"
  timed "${@:2}" >/dev/null
  settle_hapax
  ((ROUND > 0)) || return 0
  printf '%s\t%s\t%s\n' "$1" "$from" "$(now_ms)" >>"$SCRATCH/windows"
  {
    thread_cpu_ms "$SERVER_PID" | awk -v label="$1" -f "$ROOT/load-tests/bench/scripts/threads.awk" "$SCRATCH/threads" -
    printf '%s\t%s\t%s\n' "$1" server $(($(hapax_server_cpu_ms) - cpu)) "$1" curl "$CPU_MS" \
      "$1" wall "$WALL_MS"
  } >>"$SCRATCH/measured"
}
