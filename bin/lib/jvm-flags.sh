# shellcheck shell=bash
# The server's JVM flags. Tune them here.

JVM_FLAGS=(
  --enable-native-access=ALL-UNNAMED
  --sun-misc-unsafe-memory-access=allow
  -XX:+ExitOnOutOfMemoryError
  -XX:-HeapDumpOnOutOfMemoryError # a dump would put keys and plaintext on disk
  -XX:G1HeapRegionSize=16m        # smaller regions make every buffer of a transfer humongous
  # Kafka is a lot of code. Less inlining halves the time that the compiler takes from uploads.
  -XX:FreqInlineSize=100 -XX:InlineSmallCode=1000 -XX:MaxInlineLevel=9
)
DEFAULT_HEAP=-Xmx1g
DEFAULT_COLLECTOR=-XX:+UseG1GC

# Prints the flags, one a line. A default is left out when the user has chosen: the command line
# would override the JVM's own variables, and two collectors are an error.
jvm_flags() {
  local chosen="${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-} ${HAPAX_JAVA_OPTS:-}"
  local heap='-Xmx|-XX:(MaxHeapSize|MaxRAMPercentage|MaxRAM)='
  local collector='-XX:\+Use(Serial|Parallel|G1|Z|Shenandoah)GC'
  printf '%s\n' "${JVM_FLAGS[@]}"
  [[ $chosen =~ $heap ]] || printf '%s\n' "$DEFAULT_HEAP"
  [[ $chosen =~ $collector ]] || printf '%s\n' "$DEFAULT_COLLECTOR"
  printf '%s\n' "${HAPAX_JAVA_OPTS:-}" | tr -s '[:space:]' '\n'
}
