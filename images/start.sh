#!/usr/bin/env bash
# /opt/hapax/bin/start of every image: becomes the service's JVM, so that signals reach it directly.
#
#   HAPAX_JAVA_OPTS   more JVM flags, split at white space; they come last
set -euo pipefail

home=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=SCRIPTDIR/../bin/lib/jvm-flags.sh
source "$home/bin/jvm-flags.sh"

# A core dump would put keys and plaintext on the node's disk.
ulimit -c 0
mapfile -t flags < <(server_flags | grep .)
exec "$home/java/bin/java" "${flags[@]}" -jar "$home"/hapax-*.jar "$@"
