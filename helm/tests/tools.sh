# shellcheck shell=bash
# Installs and builds what the chart's tests run.

source "$LIB/tools.sh"

# shellcheck disable=SC2034 # read by the other files here
HELM=$CACHE/conda/kubernetes-helm/bin/helm KUBERNETES=$CACHE/conda/kubernetes-server/bin \
  ETCD=$CACHE/conda/etcd/bin/etcd WEED=$CACHE/conda/seaweedfs/bin/weed

# When the first process of a PID namespace ends, so does all that it started.
UNSHARE=(unshare --net --mount --pid --fork --kill-child --mount-proc)
[[ $(id -u) == 0 ]] || UNSHARE+=(--map-root-user)

need_conda() {
  conda_installed "$1" || conda_install "$1" "$1" || die "this needs micromamba, mamba or conda on PATH, to install $1"
}

need_chart_tools() {
  need_tool curl
  need_tool openssl
  need_tool jq
  need_conda kubernetes-helm
  need_conda kubernetes-server
  need_conda etcd
  PATH=$PATH:$CACHE/promtool:/usr/sbin:/sbin
  have promtool || apt_install promtool 2>/dev/null || unpack_promtool ||
    die "promtool is missing and could not be installed. It comes with Prometheus."
  have ip || apt_install iproute2 || true
}

# Older Debians have it only in the server's package, and installing that would start the server.
unpack_promtool() (
  have apt-get && mkdir -p "$CACHE/promtool/deb" && cd "$CACHE/promtool/deb" &&
    apt-get -qq -o APT::Sandbox::User=root download prometheus &&
    dpkg-deb --extract prometheus_*.deb . && mv usr/bin/promtool .. && rm -rf "$CACHE/promtool/deb"
)

namespaces_allowed() {
  "${UNSHARE[@]}" sh -c 'ip link add name pods type bridge && ip link add name one type veth peer name other &&
    mount -t tmpfs tmpfs /tmp' 2>/dev/null
}

# need_pod_tools [--build]
need_pod_tools() {
  local module built=true
  need_conda seaweedfs
  use_java javac
  for module in services/{ingest,dedup,catalog,keymgr,standalone} clients/cli; do
    [[ -f $ROOT/$module/target/hapax-${module#*/}.jar && -d $ROOT/$module/target/lib ]] || built=false
  done
  if [[ $1 == --build ]] || ! $built; then
    say "building"
    (cd "$ROOT" && ./mvnw -B -q -ntp -Dquick -Dmaven.test.skip=true package)
  fi
}
