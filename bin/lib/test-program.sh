# shellcheck shell=bash
# Programs that live among standalone's tests, where every module is on the class path.

source "$LIB/jdk.sh"

TEST_MODULE=$ROOT/services/standalone

# Sets TEST_CLASS_PATH. Call it under the lock "build".
build_test_programs() {
  local target=$TEST_MODULE/target log=$CACHE/test-build.log
  use_java javac
  say "building"
  if ! (cd "$ROOT" && ./mvnw -B -q -ntp -Dquick -DskipTests -pl services/standalone -am package \
    dependency:build-classpath -Dmdep.outputFile=target/test.classpath) \
    </dev/null >"$log" 2>&1; then
    cat "$log" >&2
    die "the build failed"
  fi
  TEST_CLASS_PATH=$target/test-classes:$target/classes:$(<"$target/test.classpath")
}

# run_test_program CLASS ARGS...: in the folder that tests run in. The array LAUNCHER, if it is
# set, goes before the JVM.
run_test_program() (
  cd "$TEST_MODULE" || exit
  AWS_EC2_METADATA_DISABLED=true ${LAUNCHER[@]+"${LAUNCHER[@]}"} "$JAVA_HOME/bin/java" \
    -XX:TieredStopAtLevel=1 --enable-native-access=ALL-UNNAMED \
    --sun-misc-unsafe-memory-access=allow -cp "$TEST_CLASS_PATH" "dev.hapax.standalone.$1" "${@:2}"
)
