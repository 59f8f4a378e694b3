# shellcheck shell=bash
# How the launcher behaves in an unpacked release. bin/release-test runs a real one.

# shellcheck source=sandbox.sh
source "$ROOT/bin/tests/sandbox.sh"
make_sandbox
fake_jre "$TMP/jvms/jre" 25.0.1
mkdir "$REPO/libexec"
echo first >"$REPO/libexec/build-id"
echo server >"$REPO/libexec/hapax-standalone.jar"
echo client >"$REPO/libexec/hapax-cli.jar"

# client [NAME=VALUE...]: as `launch`, for a command of the client.
client() { (exec_sandboxed "$@" "$REPO/bin/hapax" ls) >out 2>err; }

class_archive() { reported flag | sed -n 's/^-XX:AOTCache=//p'; }

test_release_runs_on_a_jre_and_never_builds() {
  launch
  assert_equal server "$(reported code)"
  client
  assert_equal client "$(reported code)"
  assert_builds 0
  assert_absent "$REPO/.cache"
}

test_release_caches_where_xdg_says() {
  client XDG_CACHE_HOME="$TMP/xdg"
  assert_contains out "AOTCache=$TMP/xdg/hapax/"
  assert_absent "$TMP/.cache"
  client XDG_CACHE_HOME=relative
  assert_contains out "AOTCache=$TMP/.cache/hapax/"
}

test_release_runs_without_a_cache() {
  touch "$TMP/a file"
  client XDG_CACHE_HOME="$TMP/a file"
  assert_equal client "$(reported code)"
  assert_equal "" "$(class_archive)$(<err)"
  launch XDG_CACHE_HOME="$TMP/a file"
  assert_equal server "$(reported code)"
}

test_release_shares_no_class_archive_or_image_with_the_next() {
  local archive image
  client
  archive=$(class_archive)
  launch
  image=$(reported image)
  echo second >"$REPO/libexec/build-id"
  client
  assert_exists "$(class_archive)"
  assert_fails test "$(class_archive)" = "$archive"
  launch
  assert_fails test "$(reported image)" = "$image"
}

test_release_refuses_a_path_with_a_colon() {
  mv "$REPO" "$TMP/a:b"
  assert_fails env HAPAX_JAVA_HOME="$TMP/jvms/jre" "$TMP/a:b/bin/hapax" serve 2>err
  assert_contains err "a path with a colon"
}

test_release_refuses_to_reproduce_the_enclave() {
  cp "$ROOT/bin/enclave" "$REPO/bin"
  assert_fails exec_enclave reproduce 2>err
  assert_contains err "needs the sources"
}

exec_enclave() (exec_sandboxed "$REPO/bin/enclave" "$@")
