# shellcheck shell=bash
# Chooses the Node.js that builds the console, or installs one under $CACHE.

source "$LIB/conda.sh"
source "$LIB/download.sh"
source "$LIB/lock.sh"

# The one to install. Any from 20.19 on will do.
NODE_RELEASE=24

node_fits() {
  have npm && [[ $(node --version 2>/dev/null) =~ ^v([0-9]+)\.([0-9]+) ]] &&
    ((BASH_REMATCH[1] * 1000 + BASH_REMATCH[2] >= 20019))
}

find_node() {
  node_fits && return
  if [[ -d $CACHE/node ]]; then
    PATH=$CACHE/node/bin:$PATH
  elif conda_installed nodejs; then
    PATH=$CACHE/conda/nodejs/bin:$PATH
  fi
  node_fits
}

# Puts node and npm on PATH.
use_node() { find_node || with_lock Node.js find_or_install_node; }

find_or_install_node() {
  find_node && return # another process installed one while this one waited
  { install_node || conda_install nodejs "nodejs=$NODE_RELEASE"; } && find_node && return
  die "building the console needs Node.js 20.19 or later, with npm. None was found, and none" \
    "could be installed. Put one on PATH and run this again."
}

install_node() {
  local folder=${HAPAX_NODE_DIST:-https://nodejs.org/dist}/latest-v$NODE_RELEASE.x
  local os=linux arch=x64 listed
  have curl || return 1
  say "no Node.js found; downloading it into $CACHE/node"
  [[ $OSTYPE != darwin* ]] || os=darwin
  [[ $(uname -m) != a* ]] || arch=arm64
  listed=$(fetch -L "$folder/SHASUMS256.txt" | grep -- "-$os-$arch\.tar\.gz\$") || return 1
  install_archive "$folder/${listed##* }" "${listed%% *}" "$CACHE/node"
}
