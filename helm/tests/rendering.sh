# shellcheck shell=bash
# The tests that need only Helm.

# render PROFILE [HELM_ARGS...]
render() { helm template hapax "$CHART" --values "$CHART/ci/$1-values.yaml" "${@:2}"; }

test_lint() {
  local profile
  for profile in "${PROFILES[@]}"; do
    quietly helm lint --strict "$CHART" --values "$CHART/ci/$profile-values.yaml"
  done
  quietly render sgx --values "$ROOT/helm/strimzi/values.yaml"
}

# refused WORDS HELM_ARGS...: the production profile with these changes fails, and the error has WORDS.
refused() {
  local said
  if said=$(render production "${@:2}" 2>&1); then die "${*:2} was accepted"; fi
  [[ $said == *"$1"* ]] || die "${*:2} failed without saying '$1': $said"
}

test_refusals() {
  refused ingets --set ingets.replicas=2
  refused replcas --set dedup.replcas=2
  refused standbys --set keymgr.standbys=1
  refused memroy --set catalog.resources.limits.memroy=1Gi
  refused maxReplica --set ingest.autoscaling.maxReplica=5
  refused podSelecter --set-json 'networkPolicy.clients=[{"podSelecter": {}}]'
  refused mode --set enclave.mode=sgx
  refused gcEvery --set jobs.gcEvery=daily
  refused 'set enclave.mode' --set enclave.mode=
  refused kafka.allowUnsafe --set kafka.replicas=2
  refused kafka.allowUnsafe --set kafka.security=PLAINTEXT
  refused internalTls.enabled --set internalTls.enabled=false
  refused 'rules for kafka' --set-json 'networkPolicy.egress.kafka=[]'

  same "objects of the schema that take any key" '' "$(jq -r '
    paths(objects | has("properties") and has("type") and (has("additionalProperties") | not)) | join(".")
    | select(. != "definitions.service")' "$CHART/values.schema.json")"
}

# encrypting_services HELM_ARGS...: how many of the trial profile have TLS on their internal ports.
encrypting_services() { render trial "$@" | grep -c -- --internal-tls= || true; }

test_internal_tls() {
  same "services with TLS by default" 4 "$(encrypting_services)"
  same "with the values of a release that had no switch" 4 "$(encrypting_services --set internalTls.enabled=null)"
  same "with TLS turned off" 0 "$(encrypting_services --set internalTls.enabled=false)"
  if render trial --set internalTls.enabled=false | grep generated-tls; then die "an unused certificate is made"; fi
}

test_rendering_is_stable() {
  local profile first
  for profile in "${PROFILES[@]}"; do
    first=$(render "$profile" --set internalTls.secretName=own)
    [[ $first == "$(render "$profile" --set internalTls.secretName=own)" ]] || die "$profile renders differently each time"
    if grep -x 'kind: Secret' <<<"$first"; then die "$profile makes a Secret"; fi
  done
}
