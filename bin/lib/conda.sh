# shellcheck shell=bash
# Installs programs from conda-forge, each into $CACHE/conda/NAME.

# An environment cannot be moved into place, so a marker tells a whole one from an interrupted one.
conda_installed() { [[ -f $CACHE/conda/$1/.complete ]]; }

# conda_install NAME SPEC...: fails if no conda-family tool on PATH can install them.
conda_install() {
  local prefix=$CACHE/conda/$1 log=$CACHE/conda/$1.log tool
  for tool in micromamba mamba conda; do
    have "$tool" || continue
    say "installing ${*:2} from conda-forge into $prefix"
    rm -rf "$prefix"
    mkdir -p "$CACHE/conda"
    if "$tool" create -y -q -p "$prefix" --override-channels -c conda-forge "${@:2}" \
      </dev/null >"$log" 2>&1; then
      touch "$prefix/.complete"
      return 0
    fi
    say "$tool failed; see $log"
  done
  return 1
}
