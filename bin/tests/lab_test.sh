# shellcheck shell=bash
# How the launcher starts the lab.

# shellcheck source=sandbox.sh
source "$ROOT/bin/tests/sandbox.sh"
make_sandbox
fake_jdk "$TMP/jvms/jdk" 25.0.1

# lab [NAME=VALUE...]: as `launch`, for the lab.
lab() { (exec_sandboxed "$@" "$REPO/bin/hapax" lab "my data" -) >out 2>err; }

test_lab_has_its_own_jar() {
  lab LANG=C
  assert_equal lab "$(reported code)"
  assert_equal "my data|-|" "$(reported arg | tr '\n' '|')"
  assert_contains out "flag=-Dhapax.stderr.terminal=false"
}

test_lab_heap_is_half_the_memory_unless_chosen() {
  lab
  assert_contains out "flag=-XX:MaxRAMPercentage=50"
  lab HAPAX_JAVA_OPTS=-Xmx3g
  assert_fails grep MaxRAMPercentage out
}
