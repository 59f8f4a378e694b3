# shellcheck shell=bash
# The long form of PowerCutIT.

source "$LIB/jdk.sh"
source "$LIB/tools.sh"

# soak_power ROUNDS
soak_power() {
  need_seaweedfs
  need_mount_clients
  use_java javac
  echo "Seed: $SEED"
  say "the cluster's logs will be in services/standalone/target/power-cut/cluster/logs"
  cd "$ROOT" || exit
  ./mvnw -B -ntp -q -Dquick -pl services/standalone -am verify "-Dhapax.rounds=$1" "-Dhapax.seed=$SEED" \
    -Dtest=HistoryTest -Dsurefire.failIfNoSpecifiedTests=false -Dit.test=PowerCutIT
}
