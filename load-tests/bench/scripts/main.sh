# shellcheck shell=bash
# Reads the arguments of bin/bench, and runs the parts that they name.

source "$ROOT/load-tests/bench/scripts/backup.sh"
source "$ROOT/load-tests/bench/scripts/cluster.sh"
source "$ROOT/load-tests/bench/scripts/collection.sh"
source "$ROOT/load-tests/bench/scripts/corpus.sh"
source "$ROOT/load-tests/bench/scripts/deltas.sh"
source "$ROOT/load-tests/bench/scripts/distant.sh"
source "$ROOT/load-tests/bench/scripts/figures.sh"
source "$ROOT/load-tests/bench/scripts/hapax.sh"
source "$ROOT/load-tests/bench/scripts/images.sh"
source "$ROOT/load-tests/bench/scripts/index.sh"
source "$ROOT/load-tests/bench/scripts/jmh.sh"
source "$ROOT/load-tests/bench/scripts/modes.sh"
source "$ROOT/load-tests/bench/scripts/mount.sh"
source "$ROOT/load-tests/bench/scripts/policies.sh"
source "$ROOT/load-tests/bench/scripts/process.sh"
source "$ROOT/load-tests/bench/scripts/random.sh"
source "$ROOT/load-tests/bench/scripts/ranges.sh"
source "$ROOT/load-tests/bench/scripts/restic.sh"
source "$ROOT/load-tests/bench/scripts/s3.sh"
source "$ROOT/load-tests/bench/scripts/series.sh"
source "$ROOT/load-tests/bench/scripts/settings.sh"
source "$ROOT/load-tests/bench/scripts/shards.sh"
source "$ROOT/load-tests/bench/scripts/small.sh"
source "$ROOT/load-tests/bench/scripts/source.sh"
source "$ROOT/load-tests/bench/scripts/stages.sh"
source "$ROOT/load-tests/bench/scripts/steps.sh"
source "$ROOT/load-tests/bench/scripts/sync.sh"
source "$ROOT/load-tests/bench/scripts/tars.sh"
source "$ROOT/load-tests/bench/scripts/timing.sh"
source "$ROOT/load-tests/bench/scripts/tools.sh"
source "$ROOT/load-tests/bench/scripts/versions.sh"
source "$ROOT/load-tests/bench/scripts/volumes.sh"
source "$ROOT/load-tests/bench/scripts/zones.sh"

# A part is a file in this folder that defines:
#   needs_PART   install, build or fetch; all do so before any is measured
#   bench_PART   measure and print, with its files in SCRATCH, and leave no server running
ALL_PARTS=(tars random shards distant ranges small sync process s3 versions deltas images stages index)
OTHER_PARTS=(backup modes source volumes mount collection policies timing cluster)

if [[ ${1:-} == --jmh ]]; then
  make_workdir
  run_jmh "${@:2}"
  exit
fi

parts=()
while (($# > 0)); do
  case $1 in
    --) shift && break ;;
    -h | --help) usage && exit ;;
    --jmh) say "--jmh runs alone, and comes first" && exit 2 ;;
    --all) parts+=("${ALL_PARTS[@]}") ;;
    *)
      if [[ $1 != --+([a-z0-9]) || " ${ALL_PARTS[*]} ${OTHER_PARTS[*]} " != *" ${1#--} "* ]]; then
        say "'$1' is not a part. See bin/bench --help; the server's flags go after --."
        exit 2
      fi
      parts+=("${1#--}")
      ;;
  esac
  shift
done
((${#parts[@]} > 0)) || parts=(tars)

read_settings
make_workdir
hapax_prepare "$@"
for part in "${parts[@]}"; do "needs_$part"; done

SCRATCH=$WORK/scratch
for part in "${parts[@]}"; do
  mkdir "$SCRATCH"
  "bench_$part"
  rm -rf "$SCRATCH" "$DATA"
done

echo
echo "Everything came back identical. Machine: $(nproc) cores," \
  "$(sed -n '/^model name/{s/.*: //p;q}' /proc/cpuinfo | grep . || uname -m)."
