# shellcheck shell=bash
# The tests of what the API server makes of the chart. Each profile has a namespace of its name.

# install_release NAMESPACE HELM_ARGS...: leaves its pods, the test's too, in WORK/NAMESPACE-pods.json.
install_release() {
  kube_create /api/v1/namespaces <<END
metadata: {name: $1, labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/warn: restricted}}
END
  make_secrets "$1"
  quietly helm install hapax "$CHART" --namespace "$1" "${@:2}"
  if grep -i warning "$WORK/output"; then die "$1 was installed with warnings"; fi
  eventually 60 "the default service account" kube "/api/v1/namespaces/$1/serviceaccounts/default"
  helm get hooks hapax --namespace "$1" | kube_create "/api/v1/namespaces/$1/pods?fieldValidation=Strict"
  eventually 60 "the pods of $1 to be admitted" all_pods_exist "$1"
}

all_pods_exist() {
  list "$1" pods >"$WORK/$1-pods.json"
  { list "$1" deployments && list "$1" statefulsets; } |
    jq -es --slurpfile pods "$WORK/$1-pods.json" '([.[][].spec.replicas] | add + 1) == ($pods[0] | length)'
}

# by_service PROFILE FILTER: what FILTER prints for each pod, one line a service.
by_service() {
  jq -r "map(.spec.containers[0].name + \": \" + ([$2] | sort | join(\" \"))) | unique[]" "$WORK/$1-pods.json"
}

test_installs() {
  local profile
  for profile in "${PROFILES[@]}"; do
    install_release "$profile" --values "$CHART/ci/$profile-values.yaml"
    # The standard asks for neither of these.
    same "pods of $profile with a writable root or a token" '' "$(jq -r '.[]
      | select((.spec.containers | any(.securityContext.readOnlyRootFilesystem | not))
        or any(.spec.volumes[].projected.sources[]?; .serviceAccountToken)) | .metadata.name' "$WORK/$profile-pods.json")"
  done
}

test_secret_mounts() {
  same "the secrets of each service" "\
catalog: cluster-secret hapax-internal-tls kafka-ca kafka-password metrics-token
dedup: blob-access-key blob-secret-key cluster-secret hapax-internal-tls kafka-ca kafka-password metrics-token
ingest: admin-token blob-access-key blob-secret-key cluster-secret hapax-internal-tls hapax-tls ingest-credential kafka-ca kafka-password metrics-token
keymgr: blob-access-key blob-secret-key cluster-secret hapax-internal-tls ingest-credential metrics-token
test: admin-token ca.crt" \
    "$(by_service production '.spec.volumes[] | .secret.secretName // .projected.sources[]?.secret.items[].path')"
}

test_sgx_switch() {
  local asks='(.spec.containers[0].resources.limits + .metadata.annotations | keys[] | select(test("sgx")) | ltrimstr("sgx.intel.com/")),
    (.spec.containers[0].args[]? | select(startswith("--enclave-image=")))'
  local all='--enclave-image=/opt/hapax/enclave enclave epc quote-provider'
  same "with SGX" "catalog: |dedup: $all|ingest: $all|keymgr: $all|test: " "$(by_service sgx "$asks" | paste -sd '|')"
  same "without" "catalog: |dedup: |ingest: |keymgr: |test: " "$(by_service production "$asks" | paste -sd '|')"
}

# allowed_connections NAMESPACE: prints "FROM TO PORT" for each port of a service that another may reach.
allowed_connections() { list "$1" networkpolicies | jq -r --slurpfile pods "$WORK/$1-pods.json" -f "$FIXTURES/allowed.jq"; }

test_network_policies() {
  same "what may connect" "\
dedup keymgr 7104
ingest catalog 7103
ingest dedup 7102
ingest keymgr 7104
keymgr keymgr 7104
test ingest 8080
test ingest 9000" "$(allowed_connections production)"
}

lasting_state() {
  list "$1" secrets | jq -c '.[] | select(.type == "Opaque") | [.metadata.name, .metadata.resourceVersion]'
  list "$1" secrets | jq -c '.[] | select(.type == "kubernetes.io/tls") | [.metadata.name, .data]'
  list "$1" persistentvolumeclaims | jq -c '.[] | [.metadata.name, .metadata.uid]'
}

# Pods read the authority only when they start, so a new one would cut them off from each other.
test_certificate_stays() {
  local said
  same "the trial's certificates" hapax-generated-tls \
    "$(list trial secrets | jq -r '.[] | select(.type == "kubernetes.io/tls").metadata.name')"
  render trial --namespace trial --show-only templates/internal-tls.yaml >"$WORK/rendered.yaml"
  said=$(kube /api/v1/namespaces/trial/secrets/hapax-generated-tls -X PUT \
    -H 'Content-Type: application/yaml' --data-binary "@$WORK/rendered.yaml" 2>&1) && die "it was replaced"
  [[ $said == *immutable* ]] || die "the refusal has another cause: $said"
}

# To a later version, since that is what finds a version in a field that may not change.
test_upgrades() {
  local profile before
  quietly helm package "$CHART" --version 99.0.0 --app-version next --destination "$WORK"
  for profile in "${PROFILES[@]}"; do
    before=$(lasting_state "$profile")
    [[ $before == *'"hapax"'*state-hapax-keymgr-0* ]] || die "$profile has no secrets or volumes: $before"
    quietly helm upgrade hapax "$WORK/hapax-99.0.0.tgz" --namespace "$profile" \
      --values "$CHART/ci/$profile-values.yaml" --set log.level=debug
    same "secrets and volumes of $profile" "$before" "$(lasting_state "$profile")"
    same "images of $profile" "hapax-ingest:next hapax-catalog:next hapax-dedup:next hapax-keymgr:next" \
      "$({ list "$profile" deployments && list "$profile" statefulsets; } | jq -r '.[].spec.template.spec.containers[].image' | xargs)"
  done
}
