# shellcheck shell=bash
# Zones and uploads that several parts share.

# start_as_admin [MORE_SERVE_ARGS...]: no cycle runs but those that the caller starts.
start_as_admin() { hapax_start --gc-every 0 "$@"; }

put_tars() {
  local i
  for i in "${!TARS[@]}"; do hapax_put first "tar-$i" "${TARS[i]}"; done
}

# open_zone NAME [PRIVACY_JSON]: with a tenant of the same name.
open_zone() {
  api_call "$ADMIN" /v1/admin/zones -d "{\"name\":\"$1\",\"privacy\":${2:-null}}" >/dev/null
  TOKENS[$1]=$(create_tenant "$ADMIN" "$1" "$1")
  create_bucket "${TOKENS[$1]}"
}

# upload_to_new_zone NAME [PRIVACY_JSON]: sets WALL_MS.
upload_to_new_zone() {
  open_zone "$@"
  timed hapax_put "$1" tar "${TARS[0]}"
}
