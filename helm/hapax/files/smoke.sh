# shellcheck shell=bash
# What `helm test` runs. Kubernetes rewrites a doubled dollar sign in a command, so none may be here.
set -euo pipefail

secrets=/etc/hapax/secrets
origin=http://$SERVICE
options=(--silent --show-error --max-time 60 --noproxy '*')
if [[ -n $TLS_NAME ]]; then
  origin=https://$TLS_NAME
  options+=(--connect-to "::$SERVICE:")
  [[ ! -s $secrets/ca.crt ]] || options+=(--cacert "$secrets/ca.crt")
fi

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# rest PATH [CURL_ARGS...]
rest() { curl "${options[@]}" --fail --retry 3 "${@:2}" "$origin:$REST_PORT$1"; }

# as TOKEN_FILE PATH [CURL_ARGS...]: keeps the token off the command line.
as() { rest "${@:2}" --header @- <<<"Authorization: Bearer $(<"$secrets/$1")"; }

attestation=$(rest /v1/attestation) || fail "ingest does not answer"
grep -Eq '"clusterId" *: *"' <<<"$attestation" || fail "there is no root key yet: run hapax admin init"
grep -Eq "\"simulated\" *: *$SIMULATED" <<<"$attestation" || fail "the enclave is not what enclave.mode says"
echo "ok: ingest attests a cluster"

as admin-token /v1/admin/stats >/dev/null || fail "the catalog or a shard does not answer"
echo "ok: the catalog and the shards answer"

refusal=$(curl "${options[@]}" "$origin:$S3_PORT/") || fail "the S3 port does not answer"
[[ $refusal == *'<Error>'* ]] || fail "S3 answered an unsigned request with: $refusal"
echo "ok: S3 refuses an unsigned request"

if [[ ! -f $secrets/tenant-token ]]; then
  echo "skipped: storing an object, which needs test.tenantToken"
  exit 0
fi
bucket=/v1/buckets/helm-test-$SRANDOM
head -c 1048576 /dev/urandom >/tmp/sent
as tenant-token "$bucket" --request PUT >/dev/null || fail "no bucket can be made"
trap 'as tenant-token "$bucket/objects/probe" --request DELETE || true; as tenant-token "$bucket" --request DELETE' EXIT
as tenant-token "$bucket/objects/probe" --upload-file /tmp/sent >/dev/null || fail "the upload was refused"
as tenant-token "$bucket/objects/probe" --output /tmp/received || fail "the download was refused"
cmp /tmp/sent /tmp/received || fail "the object came back changed"
echo "ok: an object was stored and read back"
