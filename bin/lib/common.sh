# shellcheck shell=bash
# Paths and messages for every script. Whatever bin/hapax or bin/check loads must run on the
# bash 3.2 of macOS.

ROOT=$(CDPATH='' cd -P "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck disable=SC2034 # read by the scripts that load this file
LIB=$ROOT/bin/lib CACHE=$ROOT/.cache

# Messages go to stderr: stdout may be an object on its way into a pipe.
say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

die() {
  say "$@"
  exit 1
}

have() { command -v "$1" >/dev/null 2>&1; }

# Prints the SHA-256 of stdin. OpenSSL comes first because it uses the CPU's SHA instructions.
sha256() {
  if have openssl; then
    openssl dgst -sha256 -r
  elif have sha256sum; then
    sha256sum
  else
    shasum -a 256
  fi | cut -d ' ' -f 1
}

# Prints the comment at the top of the running script.
usage() { sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"; }
