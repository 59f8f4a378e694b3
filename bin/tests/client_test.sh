# shellcheck shell=bash
# How the launcher starts the client.

# shellcheck source=sandbox.sh
source "$ROOT/bin/tests/sandbox.sh"
make_sandbox
fake_jdk "$TMP/jvms/jdk" 25.0.1

# client [NAME=VALUE...]: as `launch`, for a command of the client.
client() { (exec_sandboxed "$@" "$REPO/bin/hapax" ls "my bucket") >out 2>err; }

archive_in() { reported flag "$1" | sed -n 's/^-XX:AOTCache=//p'; }

test_client_gets_every_command_but_serve_and_lab() {
  client LANG=C
  assert_equal client "$(reported code)"
  assert_equal "ls|my bucket|" "$(reported arg | tr '\n' '|')"
  assert_contains out "flag=-Dhapax.stderr.terminal=false"
  [[ $OSTYPE == darwin* ]] || assert_equal C.UTF-8 "$(reported locale)"
}

test_client_archive_is_made_once_and_quietly() {
  launch LANG=C # builds
  exec_sandboxed "$REPO/bin/hapax" ls >first &
  client
  wait $!
  assert_equal archive "$(<archives)"
  assert_equal classes "$(<"$(archive_in first)")"
  assert_equal "$(archive_in first)" "$(archive_in out)"
  assert_fails grep chatter first out err
}

test_client_archive_follows_the_jdk() {
  client
  mv out first
  fake_jdk "$TMP/jvms/jdk" 25.0.2
  client
  assert_exists "$(archive_in out)"
  assert_fails test "$(archive_in first)" = "$(archive_in out)"
}

test_client_runs_without_an_archive() {
  client ARCHIVE_ERROR=1
  client
  assert_equal client "$(reported code)"
  assert_equal "" "$(archive_in out)"
  assert_equal archive "$(<archives)"
}

test_client_finds_the_command_behind_options() {
  (exec_sandboxed "$REPO/bin/hapax" --quiet --profile ls backup --json create) >out
  assert_contains out Xmn24m
  assert_fails grep TieredStopAtLevel out
}

test_client_keeps_the_second_compiler_for_transfers() {
  client
  assert_contains out TieredStopAtLevel
  (exec_sandboxed "$REPO/bin/hapax" put) >out
  assert_fails grep TieredStopAtLevel out
}
