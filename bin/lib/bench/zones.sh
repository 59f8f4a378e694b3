# shellcheck shell=bash
# What the benchmarks of collection and of the policies share.

source "$LIB/soak/generate.sh"

percent() { awk -v part="$1" -v whole="$2" 'BEGIN { printf "%.0f%%", 100 * part / whole }'; }

median() { printf '%s\n' "$@" | sort -n | sed -n "$((($# + 1) / 2))p"; }

# start_as_admin [MORE_SERVE_ARGS...]: sets ADMIN.
start_as_admin() {
  hapax_start --gc-every 0 "$@"
  ADMIN=$(server_setting admin.env HAPAX_ADMIN_TOKEN)
}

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
