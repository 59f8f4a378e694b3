# shellcheck shell=bash
# A second kind of real data, in Hapax and in restic: root file systems.

source "$ROOT/load-tests/bench/scripts/roots.sh"

needs_images() {
  restic_prepare
  load_roots
}

bench_images() {
  local kind name
  target both space 1
  for kind in ext4 tar; do
    hapax_start
    against_restic images_round "$kind"
    heading "Root file systems as $kind files: medians of $ROUNDS, on a warm server"
    print_comparison
    for name in "${ROOT_NAMES[@]}"; do
      echo "$name.$kind: $(mib "$(wc -c <"$ROOTS_CACHE/$name.$kind")") MiB," \
        "from $(wc -l <"$ROOTS_CACHE/$name.packages") packages."
    done
    kill_server
  done
}

# images_round ext4|tar
images_round() {
  local name
  for name in "${ROOT_NAMES[@]}"; do
    step "store $name.$1" put first "$name" "$ROOTS_CACHE/$name.$1"
  done
  add_up both
  for name in "${ROOT_NAMES[@]}"; do verify first "$name" "$ROOTS_CACHE/$name.$1"; done
}
