# shellcheck shell=bash
# The REST calls that scripts make to the server at URL.

BUCKET=scratch

# No .curlrc and no proxy; a transfer that stalls for two minutes fails instead of hanging.
http() { curl -q -sS --noproxy '*' --speed-limit 1 --speed-time 120 "$@"; }

# api TOKEN PATH [CURL_ARGS...]
api() { http -H "Authorization: Bearer $1" "${@:3}" "$URL$2"; }

# api_call TOKEN PATH [CURL_ARGS...]: prints a short reply. Anything but a 2xx fails and is shown.
api_call() {
  local reply
  reply=$(api "$@" -w '\n%{http_code}') || return
  if [[ ${reply##*$'\n'} != 2?? ]]; then
    say "$2 answered ${reply##*$'\n'}: ${reply%$'\n'*}"
    return 1
  fi
  printf '%s\n' "${reply%$'\n'*}"
}

# json_text FIELD: a string of the JSON on standard input.
json_text() { sed -n "s/.*\"$1\" *: *\"\([^\"]*\)\".*/\1/p" | grep .; }

# create_tenant ADMIN_TOKEN NAME [ZONE]: prints its token.
create_tenant() {
  api_call "$1" /v1/admin/tenants -d "{\"name\":\"$2\",\"zone\":\"${3:-default}\"}" | json_text token
}

# create_bucket TOKEN
create_bucket() { api_call "$1" "/v1/buckets/$BUCKET" -X PUT >/dev/null; }

# put_object TOKEN KEY FILE|-
put_object() { api_call "$1" "/v1/buckets/$BUCKET/objects/$2" -T "$3" >/dev/null; }

# copy_object TOKEN KEY SOURCE_KEY
copy_object() {
  api_call "$1" "/v1/buckets/$BUCKET/objects/$2" -X PUT -H "X-Hapax-Copy-Source: $BUCKET/$3" >/dev/null
}

# delete_object TOKEN KEY
delete_object() { api_call "$1" "/v1/buckets/$BUCKET/objects/$2" -X DELETE >/dev/null; }

# run_job ADMIN_TOKEN ROUTE JSON: waits for its end, and prints it.
run_job() { api_call "$1" "/v1/admin/$2?wait=true" -d "$3" --speed-time 3600; }

# get_object TOKEN KEY [CURL_ARGS...]
get_object() { api "$1" "/v1/buckets/$BUCKET/objects/$2" -f "${@:3}"; }
