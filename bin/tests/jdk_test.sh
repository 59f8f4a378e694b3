# shellcheck shell=bash
# Which Java the launcher chooses, and how it installs one.

# shellcheck source=sandbox.sh
source "$ROOT/bin/tests/sandbox.sh"
make_sandbox

# Serves a fake JDK and its checksum, and sets API.
start_adoptium() {
  fake_jdk jdk-25.0.1+8 25.0.1
  tar -czf jdk.tar.gz jdk-25.0.1+8
  { sha256sum jdk.tar.gz || shasum -a 256 jdk.tar.gz; } >jdk.tar.gz.sha256.txt
  "$JAVA_HOME/bin/java" -XX:TieredStopAtLevel=1 "$ROOT/bin/tests/fakes/Adoptium.java" >url &
  eventually test -s url
  API=$(<url)
}

test_jdk_passes_over_an_older_default() {
  fake_jdk "$TMP/jvms/a" 17.0.15
  fake_jdk "$TMP/jvms/b" 250
  fake_jdk "$TMP/jvms/c/Contents/Home" 25
  launch JAVA_HOME="$TMP/jvms/a" PATH="$TMP/jvms/a/bin:$TMP/path"
  assert_equal "$TMP/jvms/c/Contents/Home" "$(reported home)"
}

test_jdk_order_of_preference() {
  local name
  for name in own home on-path jvms/usual; do fake_jdk "$TMP/$name" 25.0.1; done
  launch PATH="$TMP/on-path/bin:$TMP/path" JAVA_HOME="$TMP/home" HAPAX_JAVA_HOME=own
  assert_equal "$TMP/own" "$(reported home)"
  launch PATH="$TMP/on-path/bin:$TMP/path" JAVA_HOME="$TMP/home"
  assert_equal "$TMP/home" "$(reported home)"
  launch PATH="$TMP/on-path/bin:$TMP/path"
  assert_equal "$TMP/on-path" "$(reported home)"
}

test_jdk_named_wrongly_is_refused() {
  fake_jdk "$TMP/jvms/old" 21.0.4
  fake_jdk "$TMP/jvms/new" 25.0.1
  assert_fails launch HAPAX_JAVA_HOME="$TMP/jvms/old"
  assert_contains err "$TMP/jvms/old, which is not a JDK 25"
}

test_jdk_jre_runs_but_does_not_build() {
  fake_jre "$TMP/jvms/jre" 25.0.1
  assert_fails launch
  assert_contains err "needs a JDK 25"
  fake_jdk "$TMP/jdk" 25.0.1
  launch JAVA_HOME="$TMP/jdk"
  launch
  assert_equal "$TMP/jvms/jre" "$(reported home)"
}

test_jdk_is_downloaded_once() {
  start_adoptium
  launch HAPAX_ADOPTIUM_API="$API"
  assert_equal "$REPO/.cache/jdk/temurin-25" "$(reported home)"
  launch
  assert_equal "$REPO/.cache/jdk/temurin-25" "$(reported home)"
  assert_equal "" "$(<err)"
}

test_jdk_with_a_bad_checksum_is_discarded() {
  start_adoptium
  touch jdk-25.0.1+8/extra
  tar -czf jdk.tar.gz jdk-25.0.1+8
  assert_fails launch HAPAX_ADOPTIUM_API="$API"
  assert_contains err "its SHA-256 is"
  assert_equal "" "$(find "$REPO/.cache" -name 'java' -o -name '*.tar.gz')"
}

test_jdk_comes_from_conda_when_the_download_fails() {
  fake_jdk "$TMP/package/lib/jvm" 25.0.1
  cat >"$TMP/path/mamba" <<'EOT'
#!/bin/sh
case "$*" in *"conda-forge openjdk=25") ;; *) exit 1 ;; esac
while [ "$1" != -p ]; do shift; done
cp -R "$HOME/package" "$2"
exit "$STATUS"
EOT
  chmod +x "$TMP/path/mamba"
  assert_fails launch STATUS=1
  assert_fails launch STATUS=1 # what the failed install left is not taken for a JDK
  launch STATUS=0
  assert_equal "$REPO/.cache/conda/jdk/lib/jvm" "$(reported home)"
}

test_jdk_offline_instructions_work() {
  assert_fails launch
  assert_equal "" "$(<out)"
  assert_contains err "/v3/binary/latest/25/ga/"
  assert_contains err "export HAPAX_JAVA_HOME="
  fake_jdk jdk-25.0.1+8 25.0.1
  tar -czf jdk.tar.gz jdk-25.0.1+8
  "$BASH" -c "$(grep 'tar -xzf' err)"
  launch
  assert_equal "$REPO/.cache/jdk/jdk-25.0.1+8" "$(reported home)"
}
