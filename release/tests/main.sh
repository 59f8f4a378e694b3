# shellcheck shell=bash
# Runs the checks of bin/release-test in order.

source "$LIB/jdk.sh"
source "$LIB/workdir.sh"
source "$ROOT/release/tests/stranger.sh"
source "$ROOT/release/tests/checks.sh"

case ${1:-} in
  '') ;;
  -h | --help) usage && exit ;;
  *) usage >&2 && exit 2 ;;
esac

# check CLAIM FUNCTION
check() {
  "$2"
  printf 'ok %3d s  %s\n' "$SECONDS" "$1"
}

use_java javac
make_workdir
check "the archive matches its checksum, and unpacks" test_unpacks
become_stranger
spawn_server
check "the SBOM covers every jar" test_sbom
check "the client and the lab run" test_commands
check "the example compiles against the archive's repository" test_example_compiles
check "the server stores a file for the client" test_stores
check "the example stores a file" test_example_stores
check "nothing was written into the archive's folder" test_folder_unchanged
