# shellcheck shell=bash
# The long form of ClusterIT: every fault on every service, and a limit on each outage.

source "$LIB/jdk.sh"
source "$LIB/tools.sh"

soak_cluster() {
  need_seaweedfs
  use_java javac
  say "the cluster's logs will be in services/standalone/target/cluster/logs"
  cd "$ROOT" || exit
  ./mvnw -B -ntp -q -Dquick -Pbench -pl services/standalone -am verify -Dhapax.soak=true \
    -Dtest=HistoryTest -Dsurefire.failIfNoSpecifiedTests=false '-Dit.test=ClusterIT#faults*'
}
