# shellcheck shell=bash
# A checkout with the real launcher and a fake Maven, on a machine with no Java and no network.

REPO="$TMP/check out"
SOURCES=$REPO/libs/a/src/main

make_sandbox() {
  local tool
  mkdir -p "$REPO/bin" "$SOURCES" "$REPO/libs/a/src/test" "$TMP/path" "$TMP/jvms"
  cp -R "$ROOT/bin/hapax" "$ROOT/bin/lib" "$REPO/bin"
  cp "$ROOT/bin/tests/fakes/mvnw" "$REPO"
  touch "$REPO/pom.xml" "$REPO/libs/a/pom.xml" "$SOURCES/B.java" "$REPO/builds"
  echo one >"$SOURCES/A.java"
  ln -s "$BASH" "$TMP/path/bash"
  for tool in cat cksum cp curl cut date dirname find flock grep gzip ln mkdir mv perl readlink rm \
    sed sh sha256sum shasum sleep sort tar touch tr uname xargs; do
    if command -v "$tool" >/dev/null; then ln -s "$(command -v "$tool")" "$TMP/path"; fi
  done
}

# fake_jre HOME VERSION
fake_jre() {
  mkdir -p "$1/bin"
  cp "$ROOT/bin/tests/fakes/java" "$1/bin"
  echo "JAVA_VERSION=\"$2\"" >"$1/release"
}

fake_jdk() {
  fake_jre "$@"
  cp "$1/bin/java" "$1/bin/javac"
}

# exec_sandboxed [NAME=VALUE...] COMMAND...
exec_sandboxed() {
  exec env -i HOME="$TMP" PATH="$TMP/path" HAPAX_JDK_DIRS="$TMP/jvms" \
    HAPAX_ADOPTIUM_API=file:///offline HAPAX_TRAIN=false "$@"
}

# launch [NAME=VALUE...]: runs the launcher, with its output in the files `out` and `err`.
launch() {
  (exec_sandboxed "$@" "$REPO/bin/hapax" serve) >out 2>err || {
    cat err >&2
    return 1
  }
}

# reported NAME [FILE]: what the fake JVM printed for NAME.
reported() { sed -n "s/^$1=//p" "${2:-out}"; }

assert_builds() { assert_equal "$1" "$(grep -c . "$REPO/builds")"; }
