# shellcheck shell=bash
# What a release holds.

VERSION=$(project_version)

# stage_release DIR
stage_release() {
  local sbom=$ROOT/release/target/sbom.cdx.json
  [[ -f $sbom && -d $ROOT/clients/sdk/target/needed ]] ||
    die "Maven's last build left out the release's parts: run this without --no-build"
  mkdir "$1"
  stage_files "$1"
  stage_jars "$1/libexec"
  stage_repository "$1/maven"
  cp "$sbom" "$1"
}

# As they are in the checkout, and in the same places.
stage_files() (
  cd "$ROOT" || exit
  tar -cf - --exclude target --exclude .m2 --exclude .DS_Store LICENSE README.md CHANGELOG.md docs examples \
    helm/hapax helm/strimzi enclave/gramine bin/hapax bin/enclave bin/train bin/lib/*.sh bin/lib/*.json | tar -xf - -C "$1"
)

stage_jars() {
  local jar
  mkdir "$1"
  copy_jars "$1"
  for jar in "$1"/*.jar "$1"/lib/*.jar; do sha256 <"$jar"; done | LC_ALL=C sort | sha256 | cut -c -16 >"$1/build-id"
}

# The SDK, the modules that it needs and their parent. The rest comes from Maven Central.
stage_repository() {
  local sdk=$ROOT/clients/sdk file
  publish "$1" "$ROOT/pom.xml" hapax .pom
  publish "$1" "$sdk/pom.xml" hapax-sdk .pom
  publish "$1" "$sdk/target/hapax-sdk.jar" hapax-sdk .jar
  publish "$1" "$sdk/target/hapax-sdk-sources.jar" hapax-sdk -sources.jar
  for file in "$sdk"/target/needed/*; do
    publish "$1" "$file" "$(basename "${file%.*}")" ".${file##*.}"
  done
}

# publish REPOSITORY FILE ARTIFACT SUFFIX. Not `mvn deploy`, which writes the time into names and files.
publish() {
  local path=$1/dev/hapax/$3/$VERSION/$3-$VERSION$4
  mkdir -p "${path%/*}"
  cp "$2" "$path"
  sha 1 <"$path" >"$path.sha1"
}
