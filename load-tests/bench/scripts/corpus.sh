# shellcheck shell=bash
# The corpus: successive Linux source tars from Debian.

CORPUS_PACKAGE=linux-source-6.1
CORPUS_VERSIONS=(6.1.170-3 6.1.176-1 6.1.195-1)
CORPUS_CACHE=$CACHE/corpus

# Sets TARS, oldest first.
load_corpus() {
  if [[ -n ${HAPAX_CORPUS:-} ]]; then
    mapfile -t TARS < <(printf '%s\n' "$HAPAX_CORPUS"/*.tar | sort -V)
    [[ -f ${TARS[0]} ]] || die "HAPAX_CORPUS is $HAPAX_CORPUS, which holds no *.tar files"
  else
    with_lock corpus fetch_corpus
  fi
}

fetch_corpus() {
  local versions version
  mapfile -t versions < <(available_versions | choose_versions)
  ((${#versions[@]} == 3)) ||
    die "apt offers fewer than three versions of $CORPUS_PACKAGE. On Debian 12, run apt-get" \
      "update; elsewhere, set HAPAX_CORPUS to a folder of *.tar files."
  [[ ${versions[*]} == "${CORPUS_VERSIONS[*]}" ]] ||
    say "apt no longer offers all of ${CORPUS_VERSIONS[*]}; using ${versions[*]}"
  TARS=()
  for version in "${versions[@]}"; do
    TARS+=("$CORPUS_CACHE/linux-$version.tar")
    [[ -f ${TARS[-1]} ]] || fetch_tar "$version" "${TARS[-1]}"
  done
}

# What is cached stays available after Debian has dropped it.
available_versions() {
  find "$CORPUS_CACHE" -maxdepth 1 -name 'linux-*.tar' 2>/dev/null |
    sed 's/.*\/linux-//; s/\.tar$//' || true
  apt-cache madison "$CORPUS_PACKAGE" 2>/dev/null | awk '/Packages$/ { print $3 }' || true
}

# From the versions on stdin: the usual three if all are there, else the three newest.
choose_versions() {
  local available usual
  available=$(sort -uV)
  usual=$(printf '%s\n' "${CORPUS_VERSIONS[@]}")
  if [[ $(grep -Fx "$usual" <<<"$available") == "$usual" ]]; then
    echo "$usual"
  else
    tail -n 3 <<<"$available"
  fi
}

# fetch_tar VERSION FILE
fetch_tar() {
  local partial=$CORPUS_CACHE/partial
  have xz || die "unpacking the corpus needs xz (apt-get install xz-utils)"
  say "fetching $CORPUS_PACKAGE $1 into $CORPUS_CACHE"
  rm -rf "$partial"
  mkdir -p "$partial"
  (cd "$partial" && apt-get -qq download "$CORPUS_PACKAGE=$1" >&2) ||
    die "the download failed; if apt's lists are old, run apt-get update"
  dpkg-deb --fsys-tarfile "$partial"/*.deb | tar -xO "./usr/src/$CORPUS_PACKAGE.tar.xz" |
    xz -d >"$partial/tar"
  mv "$partial/tar" "$2"
  rm -rf "$partial"
}
