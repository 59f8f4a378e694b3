# shellcheck shell=bash
# Reads the arguments of bin/chart-test, and runs its checks in order.

option=${1:-}
case $option in
  '' | --build | --no-pods | --inside-namespaces) ;;
  -h | --help) usage && exit ;;
  *) usage >&2 && exit 2 ;;
esac
if [[ $OSTYPE != linux* ]]; then
  say "SKIPPED: the chart's tests need Linux"
  exit
fi

export LC_ALL=C # The checks compare sorted lists.

source "$LIB/server.sh"
source "$ROOT/helm/tests/harness.sh"
source "$ROOT/helm/tests/tools.sh"
source "$ROOT/helm/tests/rendering.sh"
source "$ROOT/helm/tests/secrets.sh"
source "$ROOT/helm/tests/kubernetes.sh"
source "$ROOT/helm/tests/releases.sh"
source "$ROOT/helm/tests/monitoring.sh"
source "$ROOT/helm/tests/backends.sh"
source "$ROOT/helm/tests/kubelet.sh"
source "$ROOT/helm/tests/live.sh"

need_chart_tools
if [[ $option == '' || $option == --build ]]; then
  if namespaces_allowed; then
    need_pod_tools "$option"
    exec "${UNSHARE[@]}" "$ROOT/bin/chart-test" --inside-namespaces
  fi
  say "SKIPPED: running the pods, since this machine allows no namespaces or no virtual network"
fi

make_harness
make_certificates
if [[ $option == --inside-namespaces ]]; then
  use_java javac
  make_network
  start_backends
  stage_images
fi
start_kubernetes

check "every profile passes the linter" test_lint
check "wrong values are refused" test_refusals
check "the internal ports are encrypted unless that is turned off" test_internal_tls
check "given a certificate, rendering makes no secret, and the same twice" test_rendering_is_stable
await_kubernetes
check "every profile installs under the restricted standard" test_installs
check "each pod gets only its own secrets" test_secret_mounts
check "one switch asks for SGX" test_sgx_switch
check "network policies admit only the callers" test_network_policies
check "an upgrade keeps the secrets and the volumes" test_upgrades
check "a rendering that cannot see the certificate cannot replace it" test_certificate_stays
check "the alerts fire when they should, and only then" test_alerts
check "the dashboard's queries parse" test_dashboard_queries
[[ $option == --inside-namespaces ]] || exit 0

check "the programs have every flag that a profile gives them" test_flags_exist
check "the pods start, and pass their probes" test_pods_start
check "helm test fails before there is a root key" test_smoke_fails_without_root
check "hapax admin init gives every keymgr the root key" test_init
check "a tenant stores and reads, over REST and S3" test_tenant
check "helm test passes" test_smoke
check "every metric and label of the alerts and the dashboard exists" test_metrics_exist
check "network policies allow the connections that the pods made" test_connections_are_allowed
check "the pods log JSON, and stop on SIGTERM" test_pods_stop
