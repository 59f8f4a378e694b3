# shellcheck shell=bash
# Which Node.js builds the console, and how one is installed.

# shellcheck source=sandbox.sh
source "$ROOT/bin/tests/sandbox.sh"
make_sandbox

# fake_node FOLDER VERSION
fake_node() {
  mkdir -p "$1"
  printf '#!/bin/sh\necho v%s\n' "$2" | tee "$1/npm" >"$1/node"
  chmod +x "$1/npm" "$1/node"
}

publish_node() {
  local folder=dist/latest-v24.x platform
  fake_node node-v24.1.0/bin 24.1.0
  mkdir -p "$folder"
  for platform in {linux,darwin}-{x64,arm64}; do
    tar -czf "$folder/node-v24.1.0-$platform.tar.gz" node-v24.1.0
  done
  (cd "$folder" && { sha256sum node-* || shasum -a 256 node-*; } >SHASUMS256.txt)
}

chosen_node() {
  # shellcheck disable=SC2016 # the inner shell expands these
  (exec_sandboxed HAPAX_NODE_DIST="file://${PWD// /%20}/dist" bash -euo pipefail -c \
    'source "$0/bin/lib/common.sh"; source "$LIB/node.sh"; use_node; node' "$REPO") 2>err
}

test_node_on_the_path_is_used() {
  fake_node "$TMP/path" 20.19.0
  assert_equal v20.19.0 "$(chosen_node)"
}

test_node_that_is_too_old_gives_way_to_one_download() {
  fake_node "$TMP/path" 20.18.3
  publish_node
  assert_equal v24.1.0 "$(chosen_node)"
  rm -r dist
  assert_equal v24.1.0 "$(chosen_node)"
}

test_node_with_a_bad_checksum_is_discarded() {
  publish_node
  echo more | tee -a dist/*/node-* >/dev/null
  assert_fails chosen_node
  assert_contains err "its SHA-256 is not"
  assert_contains err "needs Node.js 20.19"
  assert_equal "" "$(find "$REPO/.cache" -name node -o -name '*.tar.gz')"
}
