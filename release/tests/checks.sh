# shellcheck shell=bash
# The checks of bin/release-test, in their order.

test_unpacks() {
  local archive
  archive=$("$ROOT/bin/release" --no-build "$WORK/dist")
  [[ $(<"$archive.sha256") == "$(sha256 <"$archive")  ${archive##*/}" ]] || die "the checksum file is wrong"
  mkdir -m 755 "$WORK/my programs"
  tar -xpzf "$archive" -C "$WORK/my programs"
  RELEASE="$WORK/my programs/$(basename "$archive" .tar.gz)"
  VERSION=${RELEASE##*/hapax-}
  chmod -R a-w "$RELEASE"
  touch "$WORK/unpacked"
  diff -r "$ROOT/helm/hapax" "$RELEASE/helm/hapax"
  diff -r "$ROOT/helm/strimzi" "$RELEASE/helm/strimzi"
  diff -r "$ROOT/docs" "$RELEASE/docs"
}

test_sbom() {
  "$JAVA_HOME/bin/java" -cp "$RELEASE/libexec/hapax-lab.jar" \
    "$ROOT/release/tests/SbomCoverage.java" "$RELEASE"
}

test_commands() {
  local said
  said=$(stranger ./hapax --version)
  [[ $said == "hapax $VERSION" ]] || die "--version said: $said"
  [[ -n $(find "$STRANGER_HOME/my cache/hapax" -name '*.aot') ]] || die "no class archive is in XDG_CACHE_HOME"
  # The JVM now refuses a class archive that does not fit, instead of ignoring it.
  stranger HAPAX_JAVA_OPTS=-XX:AOTMode=on ./hapax --version >/dev/null
  said=$(stranger ./hapax lab "$RELEASE/LICENSE" --only convergent)
  [[ $said == *convergent* ]] || die "the lab said: $said"
}

test_example_compiles() {
  local jar
  EXAMPLE="$WORK/my project/examples/sdk"
  mkdir -p "$EXAMPLE"
  cp -R "$RELEASE/examples/sdk/." "$EXAMPLE"
  chmod -R u+w "$EXAMPLE"
  ln -s "$RELEASE/maven" "$WORK/my project/maven"
  borrow_downloads "$EXAMPLE/.m2"
  (cd "$EXAMPLE" && MAVEN_OPTS=-XX:TieredStopAtLevel=1 "$ROOT/mvnw" -B -q -ntp --strict-checksums package)
  # The example does not load every library, so it would run in spite of a pom that left one out.
  for jar in "$RELEASE"/maven/dev/hapax/*/*/*-"$VERSION".jar; do
    [[ -f $EXAMPLE/target/lib/${jar##*/} ]] || die "the poms do not lead to ${jar##*/}"
  done
  for jar in "$EXAMPLE"/target/lib/*; do
    cmp "$jar" "$RELEASE/libexec/lib/${jar##*/}" || die "the example's ${jar##*/} is not the client's"
  done
}

# borrow_downloads DIR: makes a local repository that shares all but dev.hapax with the user's.
borrow_downloads() {
  local group
  mkdir "$1"
  for group in ~/.m2/repository/*; do
    [[ ! -d $group || $group == */dev ]] || ln -s "$group" "$1"
  done
}

test_stores() {
  head -c 3000000 /dev/urandom >"a file"
  chmod a+r "a file"
  await_server
  stranger ./hapax profile save data/tenant.env --quiet
  stranger ./hapax key new my.key --quiet
  stranger ./hapax mb demo --quiet
  stranger ./hapax put "a file" demo/ --quiet
  stranger ./hapax get "demo/a file" - | cmp - "a file"
}

test_example_stores() {
  chmod -R a+rX "$WORK/my project"
  stranger "$JAVA_HOME/bin/java" -XX:TieredStopAtLevel=1 -jar "$EXAMPLE/target/store-and-read.jar" "a file" "a copy"
  cmp "a file" "a copy"
  stranger ./hapax get "example/a file" - | cmp - "a file"
}

# Its owner, or root, could write there in spite of the modes.
test_folder_unchanged() {
  local written
  written=$(find "$RELEASE" -newer "$WORK/unpacked")
  [[ -z $written ]] || die "these were written: $written"
}
