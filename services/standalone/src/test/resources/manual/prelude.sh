# shellcheck shell=bash
# What a page of the manual takes for granted. It runs in an empty home, and prints to printed.txt.

set -uo pipefail
mkdir bin
cp -R "$CHECKOUT/LICENSE" "$CHECKOUT/docs" .
ln -s "$SCRIPTS/hapax.sh" bin/hapax
if [[ -n $HAPAX_S3_CLIENTS ]]; then
  ln -s "$HAPAX_S3_CLIENTS"/{aws,restic} bin
fi
PATH=$HOME/bin:$PATH

set -a
# shellcheck source=/dev/null
source data/tenant.env && source data/admin.env
set +a
export AWS_DEFAULT_REGION=us-east-1 AWS_EC2_METADATA_DISABLED=true
# Otherwise curl succeeds whatever the answer.
printf '%s\n' fail silent show-error 'max-time = 60' >.curlrc

printed() { sed -n "s/^$1: //p" printed.txt | tail -n 1; }

skip() {
  echo "SKIPPED: $*"
  exit
}

services=0
await_service() {
  services=$((services + 1))
  until (($(grep -c ' is at ' printed.txt) >= services)); do
    kill -0 $!
    sleep 0.1
  done
}

end_jobs() {
  local pid
  for pid in $(jobs -p); do kill "$pid" 2>/dev/null || true; done
  wait
}
# JUnit warns of each link that leads out of a temporary folder.
trap 'end_jobs; rm -r "$HOME/bin"' EXIT
