# shellcheck shell=bash
# Paths and messages for every script. Whatever bin/hapax or bin/check loads must run on the
# bash 3.2 of macOS.

ROOT=$(CDPATH='' cd -P "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# Is this an unpacked release archive, rather than a checkout?
released() { [[ -f $ROOT/libexec/build-id ]]; }

# A release may be read-only, and shared between users. XDG says to ignore a relative path.
# shellcheck disable=SC2034 # read by the scripts that load this file
{
  LIB=$ROOT/bin/lib
  if ! released; then
    CACHE=$ROOT/.cache
  elif [[ ${XDG_CACHE_HOME:-} == /* ]]; then
    CACHE=$XDG_CACHE_HOME/hapax
  else
    CACHE=~/.cache/hapax
  fi
}

# Messages go to stderr: stdout may be an object on its way into a pipe.
say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

die() {
  say "$@"
  exit 1
}

have() { command -v "$1" >/dev/null 2>&1; }

# sha 1|256: prints that hash of stdin. OpenSSL comes first because it uses the CPU's SHA instructions.
sha() {
  if have openssl; then
    openssl dgst "-sha$1" -r
  elif have "sha$1sum"; then
    "sha$1sum"
  else
    shasum -a "$1"
  fi | cut -d ' ' -f 1
}

sha256() { sha 256; }

project_version() { sed -n 's|^  <version>\(.*\)</version>$|\1|p' "$ROOT/pom.xml"; }

# Prints the comment at the top of the running script.
usage() { sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"; }
