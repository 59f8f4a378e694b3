# shellcheck shell=bash
# restic in the benchmark: a fresh local repository. steps.sh describes these functions.

source "$LIB/conda.sh"

RESTIC_RELEASE=0.18

restic_fits() { [[ $("$1" version 2>/dev/null) == "restic $RESTIC_RELEASE."* ]]; }

restic_prepare() {
  RESTIC=restic
  restic_fits "$RESTIC" && return
  RESTIC=$CACHE/conda/restic/bin/restic
  { conda_installed restic && restic_fits "$RESTIC"; } ||
    conda_install restic "restic=$RESTIC_RELEASE" ||
    die "this needs restic $RESTIC_RELEASE. Put it on PATH" \
      "(https://github.com/restic/restic/releases), or micromamba, mamba or conda to install it."
}

# An empty environment, so that the user's own repository and settings play no part.
run_restic() {
  env -i PATH="$PATH" TMPDIR="$WORK" RESTIC_PASSWORD=bench \
    "$RESTIC" --quiet --repo "$SCRATCH/restic" --cache-dir "$SCRATCH/restic-cache" "$@"
}

restic_start() { run_restic init >/dev/null; }

restic_renew() {
  rm -rf "$SCRATCH/restic" "$SCRATCH/restic-cache"
  restic_start
}

restic_put() { run_restic backup --host "$1" --stdin --stdin-filename "$2" <"$3"; }

restic_get() { run_restic dump --host "$1" --path "/$2" latest "/$2"; }

restic_stored_bytes() { file_bytes "$SCRATCH/restic"; }

restic_server_cpu_ms() { echo 0; }

restic_finish() {
  echo "$("$RESTIC" version | cut -d ' ' -f 1-2): its second tenant shares the repository and its key."
}
