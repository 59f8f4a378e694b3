# shellcheck shell=bash
# The JMH benchmarks of the inner loops.

# run_jmh JMH_ARGS...: its forks inherit the server's flags, which limit inlining.
run_jmh() {
  local flags
  tools_prepare
  mapfile -t flags < <(server_flags | grep .)
  "$JAVA_HOME/bin/java" "${flags[@]}" -cp "$WORK/tools/*" org.openjdk.jmh.Main -foe true "$@"
}
