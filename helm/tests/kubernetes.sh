# shellcheck shell=bash
# A control plane on loopback: etcd, the API server, and the controllers that make pods. It has no nodes.

# Returns at once; await_kubernetes waits.
start_kubernetes() {
  local client peer port tls=$WORK/tls
  client=$(free_port $((20000 + RANDOM % 10000)))
  peer=$(free_port $((client + 1)))
  port=$(free_port $((peer + 1)))
  KUBE_URL=https://127.0.0.1:$port
  KUBE_TOKEN=$(secret kubernetes)
  echo "$KUBE_TOKEN,tester,1,system:masters" >"$WORK/tokens.csv"
  (umask 077 && cat >"$WORK/kubeconfig") <<END
apiVersion: v1
kind: Config
clusters: [{name: test, cluster: {server: "$KUBE_URL", certificate-authority: "$tls/ca.crt"}}]
users: [{name: test, user: {token: "$KUBE_TOKEN"}}]
contexts: [{name: test, context: {cluster: test, user: test}}]
current-context: test
END
  env -i "$ETCD" --data-dir "$WORK/etcd" --listen-peer-urls "http://127.0.0.1:$peer" \
    --listen-client-urls "http://127.0.0.1:$client" --advertise-client-urls "http://127.0.0.1:$client" \
    >"$WORK/logs/etcd" 2>&1 &
  env -i GOGC=400 "$KUBERNETES/kube-apiserver" --etcd-servers "http://127.0.0.1:$client" \
    --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port "$port" --endpoint-reconciler-type none \
    --tls-cert-file "$tls/tls.crt" --tls-private-key-file "$tls/tls.key" \
    --token-auth-file "$WORK/tokens.csv" --authorization-mode RBAC --service-cluster-ip-range 10.96.0.0/16 \
    --service-account-issuer test --service-account-key-file "$tls/tls.crt" \
    --service-account-signing-key-file "$tls/tls.key" >"$WORK/logs/kube-apiserver" 2>&1 &
  keep_running kube-apiserver $!
}

await_kubernetes() {
  eventually 120 "the API server" kube /readyz
  env -i "$KUBERNETES/kube-controller-manager" --kubeconfig "$WORK/kubeconfig" --secure-port 0 --leader-elect=false \
    --kube-api-qps 200 --controllers deployment,replicaset,statefulset,serviceaccount \
    >"$WORK/logs/kube-controller-manager" 2>&1 &
  define_kind monitoring.coreos.com ServiceMonitor
  define_kind monitoring.coreos.com PrometheusRule
  define_kind kafka.strimzi.io KafkaUser
  eventually 30 "the operators' kinds" kube /apis/kafka.strimzi.io/v1/kafkausers
}

# kube PATH [CURL_ARGS...]
kube() {
  http --max-time 30 --fail-with-body --cacert "$WORK/tls/ca.crt" -H "Authorization: Bearer $KUBE_TOKEN" "${@:2}" "$KUBE_URL$1"
}

# kube_create PATH: from the YAML or JSON on standard input.
kube_create() { quietly kube "$1" -H 'Content-Type: application/yaml' --data-binary @-; }

# define_kind GROUP KIND: without the operator's schema, so the API server checks none of its fields.
define_kind() {
  kube_create /apis/apiextensions.k8s.io/v1/customresourcedefinitions <<END
metadata: {name: ${2,,}s.$1}
spec:
  group: $1
  scope: Namespaced
  names: {kind: $2, plural: ${2,,}s}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
END
}

# list NAMESPACE PLURAL: prints an array.
list() {
  local group=api/v1
  case $2 in
    deployments | statefulsets) group=apis/apps/v1 ;;
    networkpolicies) group=apis/networking.k8s.io/v1 ;;
    servicemonitors | prometheusrules) group=apis/monitoring.coreos.com/v1 ;;
    kafkausers) group=apis/kafka.strimzi.io/v1 ;;
  esac
  kube "/$group/namespaces/$1/$2" | jq .items
}
