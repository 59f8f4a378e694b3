# shellcheck shell=bash
# When the launcher builds, and what becomes of older builds.

# shellcheck source=sandbox.sh
source "$ROOT/bin/tests/sandbox.sh"
make_sandbox
fake_jdk "$TMP/jvms/jdk" 25.0.1

# Some file systems keep whole seconds, so write until the change shows in the date.
edit() {
  touch "$TMP/before"
  eventually write_later "$@"
}

write_later() {
  echo "$2" >"$1"
  [[ -n $(find "$1" -newer "$TMP/before") ]]
}

test_build_is_quiet_and_happens_once() {
  launch
  assert_equal 1 "$(grep -c . err)"
  assert_fails grep chatter out err
  edit "$REPO/libs/a/src/test/ATest.java" test
  edit "$REPO/README.md" text
  launch
  assert_builds 1
  assert_equal "" "$(<err)"
}

test_build_follows_every_kind_of_change() {
  launch
  edit "$SOURCES/A.java" two
  launch
  assert_equal two "$(reported code)"
  edit "$REPO/libs/a/pom.xml" changed
  launch
  assert_builds 3
  touch -t 200001010000 "$SOURCES/Old name.java"
  launch
  assert_builds 4
  rm "$(reported jar)"
  launch
  assert_builds 5
  rm "$SOURCES/B.java"
  launch
  assert_builds 6
  assert_fails grep -v "clean package" "$REPO/builds"
}

test_build_notices_an_edit_made_while_it_ran() {
  launch BUILD_SECONDS=1 &
  eventually test -e "$REPO/services/standalone/target/lib/dependency.jar"
  edit "$SOURCES/A.java" two
  wait $!
  launch
  assert_equal two "$(reported code)"
}

test_build_failure_shows_the_log_and_runs_nothing() {
  launch
  edit "$SOURCES/A.java" two
  assert_fails launch BUILD_ERROR="cannot find symbol"
  assert_contains err "cannot find symbol"
  assert_equal "" "$(<out)"
  launch
  assert_equal two "$(reported code)"
}

two_launchers_build_once() {
  exec_sandboxed BUILD_SECONDS=1 "$REPO/bin/hapax" serve >first &
  launch BUILD_SECONDS=1
  wait $!
  assert_builds 1
  assert_equal "$(reported jar first)" "$(reported jar)"
}

running_build_is_kept() {
  local server jar
  exec_sandboxed STAY=1 "$REPO/bin/hapax" serve >first &
  server=$!
  eventually grep -qs '^arg=' first
  jar=$(reported jar first)
  edit "$SOURCES/A.java" two
  launch
  assert_equal two "$(reported code)"
  assert_equal one "$(<"$jar")"
  assert_exists "${jar%/*}/lib/dependency.jar"
  kill -9 "$server"
  wait "$server" || true
  launch
  assert_absent "${jar%/*}"
}

test_build_happens_once_for_two_launchers() { two_launchers_build_once; }

test_build_is_kept_until_its_server_ends() { running_build_is_kept; }

test_build_locks_work_without_flock() {
  # Where there is no perl either, flock is the only lock and the tests above cover it.
  [[ ! -e $TMP/path/perl ]] || rm -f "$TMP/path/flock"
  two_launchers_build_once
  rm first
  running_build_is_kept
}
