# shellcheck shell=bash
# Assertions and clean-up for one test.

set -E
trap 'echo "${BASH_SOURCE[0]:-test}:$LINENO: failed: $BASH_COMMAND" >&2' ERR

stop_jobs() {
  local pid
  for pid in $(jobs -p); do kill "$pid" 2>/dev/null || true; done
}
trap stop_jobs EXIT

fail() {
  echo "$*" >&2
  exit 1
}

assert_equal() { [[ $1 == "$2" ]] || fail "expected '$1', got '$2'"; }
assert_exists() { [[ -e $1 ]] || fail "$1 does not exist"; }
assert_absent() { [[ ! -e $1 ]] || fail "$1 exists"; }

# assert_contains FILE TEXT
assert_contains() { grep -qF -- "$2" "$1" || fail "no '$2' in $1: $(cat "$1")"; }

assert_fails() { if "$@"; then fail "should have failed: $*"; fi; }

# eventually COMMAND...: waits up to half a minute for COMMAND to succeed.
eventually() {
  local tries=600
  until "$@"; do
    ((tries-- > 0)) || fail "never true: $*"
    sleep 0.05
  done
}
