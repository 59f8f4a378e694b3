# shellcheck shell=bash
# The jars of an unpacked release. Nothing is built, and nothing is written beside them.

source "$LIB/jdk.sh"

BUILD=$ROOT/libexec
# A class archive fits one set of jars in one place. The JVM would tell them apart by size and date,
# but every release's files have the same date.
BUILD_CACHE=$CACHE/releases/$(<"$BUILD/build-id")-$(cksum <<<"$ROOT" | cut -d ' ' -f 1)
# shellcheck disable=SC2034 # read by the launcher
ENCLAVE_IMAGE=$BUILD_CACHE/enclave

use_build() {
  [[ $ROOT != *:* ]] || die "Java cannot run from a path with a colon: move $ROOT"
  # A service's user may have no home. Hapax then runs without the speed-ups.
  [[ -d $BUILD_CACHE ]] || mkdir -p "$BUILD_CACHE" 2>/dev/null || true
}

use_fresh_build() { use_build; }
