# shellcheck shell=bash
# Reads the arguments of bin/soak, and runs the test that they name.

source "$ROOT/load-tests/lib/measure.sh"
source "$ROOT/load-tests/lib/generate.sh"
source "$ROOT/load-tests/soak/cluster.sh"
source "$ROOT/load-tests/soak/large.sh"
source "$ROOT/load-tests/soak/kill.sh"
source "$ROOT/load-tests/soak/power.sh"
source "$ROOT/load-tests/soak/simulate.sh"

# number OPTION VALUE
number() {
  [[ $2 =~ ^[1-9][0-9]{0,8}$ ]] || die "$1 needs a positive number, not '$2'"
  echo "$2"
}

case ${1:-} in
  large) amount=$(parse_size 13G) ;;
  kill | power) amount=100 ;;
  simulate) soak_simulate "${@:2}"; exit ;;
  cluster) soak_cluster; exit ;;
  -h | --help) usage && exit ;;
  *) usage >&2 && exit 2 ;;
esac
mode=$1
shift

SEED=$((RANDOM + 1))
while (($# > 0)); do
  case "$mode $1" in
    "large --size") amount=$(parse_size "${2:-}") ;;
    "kill --rounds" | "power --rounds") amount=$(number "$1" "${2:-}") ;;
    "$mode --seed") SEED=$(number "$1" "${2:-}") ;;
    "$mode --") shift && break ;;
    *) usage >&2 && exit 2 ;;
  esac
  shift 2
done

if [[ $mode == power ]]; then
  soak_power "$amount"
  exit
fi

have openssl || die "this needs openssl to generate data"
make_workdir
prepare_server "$@"
echo "Seed: $SEED"
"soak_$mode" "$amount"
