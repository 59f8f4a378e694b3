# shellcheck shell=bash
# Root file systems of two overlapping Debian package sets, each as an ext4 image and as a tar.

ROOTS_CACHE=$CACHE/roots
ROOT_NAMES=(web build)
COMMON_PACKAGES="apt bash coreutils curl git openssh-server perl python3 systemd"
declare -A ROOT_PACKAGES=(
  [web]="$COMMON_PACKAGES nginx php-fpm postgresql"
  [build]="$COMMON_PACKAGES cmake g++ make"
)

# Makes ROOTS_CACHE/NAME.ext4 and NAME.tar, and lists their package versions in NAME.packages.
load_roots() { with_lock "root file systems" make_missing_roots; }

make_missing_roots() {
  local name
  for name in "${ROOT_NAMES[@]}"; do
    [[ -f $ROOTS_CACHE/$name.packages ]] || make_root "$name"
  done
}

# make_root NAME: the packages are only unpacked; none of their scripts runs.
make_root() {
  local partial=$ROOTS_CACHE/partial PATH=$PATH:/usr/sbin:/sbin deb kib
  { have apt-get && have mke2fs; } || die "--images needs Debian's apt-get, and mke2fs (e2fsprogs)"
  say "fetching the packages of the $1 root file system into $ROOTS_CACHE"
  rm -rf "$partial"
  mkdir -p "$partial/debs" "$partial/root"
  # shellcheck disable=SC2086 # a list of names
  { with_dependencies ${ROOT_PACKAGES[$1]} >"$partial/packages" &&
    (cd "$partial/debs" && xargs -r -a ../packages apt-get -qq download >&2); } ||
    die "the download failed; if apt's lists are old, run apt-get update"
  for deb in "$partial"/debs/*.deb; do dpkg-deb -x "$deb" "$partial/root"; done

  tar -C "$partial/root" --sort=name --owner=0 --group=0 --numeric-owner -cf "$ROOTS_CACHE/$1.tar" .
  # A quarter more, and room for the journal: a real disk has free space too.
  kib=$(($(disk_bytes "$partial/root") * 5 / 4 / 1024 + 65536))
  rm -f "$ROOTS_CACHE/$1.ext4"
  mke2fs -q -t ext4 -b 4096 -d "$partial/root" "$ROOTS_CACHE/$1.ext4" "${kib}k" >&2
  mv "$partial/packages" "$ROOTS_CACHE/$1.packages" # last, since it marks the other two as whole
  rm -rf "$partial"
}

# with_dependencies PACKAGE...: prints NAME=VERSION for all that an empty system would install.
with_dependencies() {
  apt-get --simulate --no-install-recommends -o Dir::State::status=/dev/null \
    -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= install "$@" |
    awk '$1 == "Inst" { print $2 "=" substr($3, 2) }'
}
