# shellcheck shell=bash
# The JVM flags of the server, the client and the lab. Tune them here.

SERVER_FLAGS=(
  --enable-native-access=ALL-UNNAMED
  --sun-misc-unsafe-memory-access=allow
  -XX:+ExitOnOutOfMemoryError -XX:+DisplayVMOutputToStderr
  -XX:-HeapDumpOnOutOfMemoryError # a dump would put keys and plaintext on disk
  -XX:G1HeapRegionSize=16m        # if G1 is chosen: in smaller regions, transfer buffers are humongous
  # Kafka is a lot of code. Less inlining halves the time that the compiler takes from uploads.
  -XX:FreqInlineSize=50 -XX:InlineSmallCode=500 -XX:MaxInlineLevel=5
  # Netty unmasks a session's messages eight bytes at a time, and needs these inlined.
  -XX:CompileCommand=quiet '-XX:CompileCommand=inline,io.netty.buffer.*::*etLong'
)

CLIENT_FLAGS=(
  --enable-native-access=ALL-UNNAMED
  --sun-misc-unsafe-memory-access=allow
  -XX:-UsePerfData
  # Stdout may be an object on its way into a pipe, and the JVM's own words go there by default.
  -Xlog:disable -XX:+DisplayVMOutputToStderr
  -Djdk.httpclient.websocket.writeBufferSize=327680 # a session's block in one write, not seventeen
  -Djdk.httpclient.bufsize=131072 # and a read's in 32 pieces, not 256
  -XX:CompileCommand=quiet
)
# AES-GCM uses the CPU's instructions only once the second compiler has done these methods. Large
# messages would not call them often enough for that.
for method in GaloisCounterMode::implGCMCrypt GHASH::update CounterMode::crypt; do
  CLIENT_FLAGS+=("-XX:CompileCommand=dontinline,com.sun.crypto.provider.$method"
    "-XX:CompileCommand=CompileThresholdScaling,com.sun.crypto.provider.$method,0.002")
done
unset method
CLIENT_HEAP=-Xmx256m
CLIENT_COLLECTOR=-XX:+UseSerialGC

# G1 spends a tenth of a transfer's CPU on barriers and marking. Its short pauses pay on a larger heap.
# A heap that starts small is collected in full several times during the first upload.
server_flags() {
  user_has_jvm_flags || printf '%s\n' -Xms1g
  # Huge pages save a tenth of a small write's CPU. The JVM complains of the flag where there are none.
  if grep -qsF '[madvise]' /sys/kernel/mm/transparent_hugepage/enabled; then
    printf '%s\n' -XX:+UseTransparentHugePages
  fi
  jvm_flags -Xmx1g -XX:+UseParallelGC "${SERVER_FLAGS[@]}"
}

user_has_jvm_flags() { [[ -n ${JAVA_TOOL_OPTIONS:-}${JDK_JAVA_OPTIONS:-}${HAPAX_JAVA_OPTS:-} ]]; }

# The lab holds its whole input's fingerprints, so it may take what a machine can spare.
lab_flags() { jvm_flags -XX:MaxRAMPercentage=50 "$CLIENT_COLLECTOR" "${CLIENT_FLAGS[@]}"; }

# client_flags ARGS...: the second compiler costs a quarter of a short run, but AES-GCM uses the
# CPU's instructions only under it. So it stays for whatever may move content.
client_flags() {
  local CLIENT_HEAP=$CLIENT_HEAP words=()
  # The options that every command takes may come before it.
  while (($# > 0 && ${#words[@]} < 2)); do
    case $1 in
      --profile | --retries) (($# < 2)) || shift ;;
      -*) ;;
      *) words+=("$1") ;;
    esac
    shift
  done
  case ${words[0]:-} in
    ls | mb | rm | usage | attest | key | access | profile | admin) printf '%s\n' -XX:TieredStopAtLevel=1 ;;
    sync) compile_loops_only ;;
    volume) CLIENT_HEAP=-Xmx512m && compile_loops_only ;;
    mount) CLIENT_HEAP=-Xmx512m ;;
    backup) CLIENT_HEAP=-Xmx368m && backup_flags "${words[1]:-}" ;;
  esac
  jvm_flags "$CLIENT_HEAP" "$CLIENT_COLLECTOR" "${CLIENT_FLAGS[@]}"
}

# Some commands run much code for each file or block, on which the second compiler would spend a
# third of the run. These keep it to the loops that hash, encrypt and cut. The JVM would announce
# that, and then cannot explain a bad flag either, so they are left out when the user has given any.
compile_loops_only() {
  user_has_jvm_flags ||
    printf '%s\n' -XX:+UnlockDiagnosticVMOptions -XX:-DisplayVMOutput "-XX:CompilerDirectivesFile=$LIB/loops-only.json" \
      -XX:-C1Profile{Branches,Calls,Checkcasts,InlinedCalls}
}

# backup_flags SUBCOMMAND
backup_flags() {
  if user_has_jvm_flags; then
    CLIENT_HEAP=-Xmx512m # a third of it then holds no packs
    return
  fi
  compile_loops_only
  # The packs of a new backup live long, and what the other commands read does not.
  if [[ $1 == create ]]; then printf '%s\n' -Xms128m -Xmn24m; else printf '%s\n' -Xms256m -Xmn144m; fi
}

# jvm_flags HEAP COLLECTOR FLAGS...: prints them, one a line. The first two are left out when the
# user has chosen: the command line would override the JVM's own variables, and two collectors are
# an error.
jvm_flags() {
  local chosen="${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-} ${HAPAX_JAVA_OPTS:-}"
  local heap='-Xmx|-XX:(MaxHeapSize|MaxRAMPercentage|MaxRAM)='
  local collector='-XX:\+Use(Serial|Parallel|G1|Z|Shenandoah)GC'
  printf '%s\n' "${@:3}"
  [[ $chosen =~ $heap ]] || printf '%s\n' "$1"
  [[ $chosen =~ $collector ]] || printf '%s\n' "$2"
  printf '%s\n' "${HAPAX_JAVA_OPTS:-}" | tr -s '[:space:]' '\n'
}
