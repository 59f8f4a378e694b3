# shellcheck shell=bash
# Builds and runs load-tests/bench, which the server's own build leaves out.

tools_prepare() { [[ -d $WORK/tools ]] || with_lock build build_tools; }

# Copied, so that a later build cannot change the jars under a run.
build_tools() {
  local target=$ROOT/load-tests/bench/target
  use_java javac
  say "building load-tests/bench"
  rm -rf "$target" # Maven would keep stale jars, and benchmarks that are gone
  if ! (cd "$ROOT" && ./mvnw -B -q -ntp -Dquick -Dmaven.test.skip=true -Pbench \
    -pl load-tests/bench -am package) </dev/null >"$WORK/tools.log" 2>&1; then
    cat "$WORK/tools.log" >&2
    die "the build failed"
  fi
  mkdir "$WORK/tools"
  find "$target" -maxdepth 2 -name '*.jar' -exec cp -t "$WORK/tools" {} +
}

# tool COMMAND ARGS...: see its Main. The second compiler would take CPU from the server.
tool() { (exec_tool -XX:TieredStopAtLevel=1 "$@"); }

# exec_tool JVM_FLAG COMMAND ARGS...
exec_tool() {
  exec "$JAVA_HOME/bin/java" -XX:+UseSerialGC "$1" -XX:MaxRAMPercentage=50 \
    --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow \
    -cp "$WORK/tools/*" dev.hapax.bench.Main "${@:2}"
}
