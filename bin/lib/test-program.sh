# shellcheck shell=bash
# Builds and runs the programs that live among a module's tests.

source "$LIB/jdk.sh"

# build_test_programs MODULE: sets TEST_CLASS_PATH. Call it under the lock "build".
build_test_programs() {
  local target=$ROOT/$1/target log=$CACHE/test-build.log
  use_java javac
  say "building"
  if ! (cd "$ROOT" && ./mvnw -B -q -ntp -Dquick -DskipTests -pl "$1" -am package \
    dependency:build-classpath -Dmdep.outputFile=target/test.classpath) \
    </dev/null >"$log" 2>&1; then
    cat "$log" >&2
    die "the build failed"
  fi
  TEST_CLASS_PATH=$target/test-classes:$target/classes:$(<"$target/test.classpath")
}

# run_test_program CLASS ARGS...: runs a program of standalone's tests, in the folder that they run
# in. The array LAUNCHER, if it is set, goes before the JVM.
run_test_program() (
  cd "$ROOT/services/standalone" || exit
  AWS_EC2_METADATA_DISABLED=true ${LAUNCHER[@]+"${LAUNCHER[@]}"} "$JAVA_HOME/bin/java" \
    -XX:TieredStopAtLevel=1 --enable-native-access=ALL-UNNAMED \
    --sun-misc-unsafe-memory-access=allow -cp "$TEST_CLASS_PATH" "dev.hapax.standalone.$1" "${@:2}"
)
