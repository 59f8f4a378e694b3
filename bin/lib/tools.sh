# shellcheck shell=bash
# Installs the programs that the checks need, by whatever means the machine has.

source "$LIB/conda.sh"

# need_tool NAME [PYPI_PACKAGE]: puts NAME on PATH. Debian and conda-forge know it by that name.
need_tool() {
  have "$1" || use_cached_tool "$1" || apt_install "$1" ||
    { conda_install "$1" "$1" && use_cached_tool "$1"; } ||
    { [[ -n ${2:-} ]] && pip_install "$1" "$2" && use_cached_tool "$1"; } ||
    die "$1 is missing and could not be installed. Install it (apt-get install $1," \
      "dnf install $1, brew install $1) and run this again."
}

# The tools that the S3 tests drive. Those of conda-forge are the most recent, and stay off PATH
# because they bring a Python of their own.
need_s3_clients() {
  if conda_installed s3-clients || conda_install s3-clients 'awscli>=2' rclone s3cmd restic; then
    export HAPAX_S3_CLIENTS=$CACHE/conda/s3-clients/bin
    return
  fi
  have aws || apt_install awscli || die "aws is missing and could not be installed. Install the AWS CLI."
  need_tool rclone
  need_tool s3cmd
  need_tool restic
}

need_nbd_clients() { need_on_linux fio:fio nbdcopy:libnbd-bin qemu-img:qemu-utils e2fsck:e2fsprogs; }

need_mount_clients() { need_on_linux fusermount3:fuse3 fio:fio git:git python3:python3 rsync:rsync sqlite3:sqlite3; }

# For the tests that cut a network and step a clock.
need_fault_tools() { need_on_linux ip:iproute2 nft:nftables faketime:faketime; }

# Sets HAPAX_CHROMIUM.
need_chromium() {
  [[ -n ${HAPAX_CHROMIUM:-} ]] || HAPAX_CHROMIUM=$(find_chromium) ||
    { apt_install chromium --no-install-recommends && HAPAX_CHROMIUM=$(find_chromium); } ||
    die "Chromium is missing and could not be installed. Install it or Chrome, or set HAPAX_CHROMIUM."
  export HAPAX_CHROMIUM
}

find_chromium() {
  local name
  for name in chromium chromium-browser google-chrome '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'; do
    command -v "$name" && return
  done
}

# Sets HAPAX_PYKMIP to a Python that has it. Its server needs one older than 3.12.
need_pykmip() {
  conda_installed pykmip || conda_install pykmip python=3.11 pip ||
    die "the KMIP test needs micromamba, mamba or conda, to install Python 3.11"
  export HAPAX_PYKMIP=$CACHE/conda/pykmip/bin/python
  "$HAPAX_PYKMIP" -c 'import kmip' 2>/dev/null ||
    "$HAPAX_PYKMIP" -m pip install -q --disable-pip-version-check pykmip==0.10.0 'cryptography<43' 'sqlalchemy<2' >&2
}

# need_on_linux PROGRAM:DEBIAN_PACKAGE...
need_on_linux() {
  local pair
  [[ $OSTYPE == linux* ]] || return 0
  PATH=$PATH:/usr/sbin:/sbin
  for pair in "$@"; do
    have "${pair%:*}" || apt_install "${pair#*:}" ||
      die "${pair%:*} is missing and could not be installed. On Debian it is in ${pair#*:}."
  done
}

# Sets HAPAX_SEAWEEDFS. No distribution packages it.
need_seaweedfs() {
  if [[ -n ${HAPAX_SEAWEEDFS:-} ]]; then
    return
  elif conda_installed seaweedfs || conda_install seaweedfs seaweedfs; then
    export HAPAX_SEAWEEDFS=$CACHE/conda/seaweedfs/bin/weed
  else
    HAPAX_SEAWEEDFS=$(command -v weed) ||
      die "SeaweedFS is missing. Put its weed on PATH, or micromamba, mamba or conda to install it."
    export HAPAX_SEAWEEDFS
  fi
}

use_cached_tool() {
  if conda_installed "$1"; then
    PATH=$PATH:$CACHE/conda/$1/bin
  elif [[ -x $CACHE/pip/$1/bin/$1 ]]; then
    PATH=$PATH:$CACHE/pip/$1/bin
  fi
  have "$1"
}

# Only where that needs no password: the checks must never stop at a prompt.
apt_install() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  have apt-get || return 1
  if [[ $(id -u) != 0 ]]; then
    sudo -n true 2>/dev/null || return 1
    apt=(sudo -n "${apt[@]}")
  fi
  say "installing $1 with apt"
  [[ -n ${APT_UPDATED:-} ]] || "${apt[@]}" update >&2 || true # one unreachable source need not stop it
  APT_UPDATED=true
  "${apt[@]}" install -y "$@" >&2
}

# pip_install NAME PACKAGE
pip_install() {
  python3 -m pip --version >/dev/null 2>&1 || return 1
  say "installing $2 from PyPI into $CACHE/pip/$1"
  python3 -m pip install -q --disable-pip-version-check --upgrade --target "$CACHE/pip/$1" "$2" >&2
}
