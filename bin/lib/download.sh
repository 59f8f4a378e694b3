# shellcheck shell=bash
# Installs a program from its makers' tar.gz.

# fetch CURL_ARGS...: fails if the transfer stalls.
fetch() { curl -fsS --connect-timeout 10 --speed-limit 1024 --speed-time 30 "$@"; }

# install_archive URL SHA256 FOLDER: unpacks beside FOLDER and then renames, so that half a program
# is never found.
install_archive() {
  local partial=$3.partial status=0
  rm -rf "$partial"
  mkdir -p "$partial/home"
  fetch -L -o "$partial/archive.tar.gz" "$1" &&
    has_sha256 "$partial/archive.tar.gz" "$2" "$1" &&
    tar -xzf "$partial/archive.tar.gz" -C "$partial/home" --strip-components 1 &&
    rm -rf "$3" && mv "$partial/home" "$3" || status=1
  rm -rf "$partial"
  return "$status"
}

# has_sha256 FILE SHA256 URL
has_sha256() {
  local actual
  actual=$(sha256 <"$1") || return 1
  [[ $actual == "$2" ]] || {
    say "discarding $3: its SHA-256 is not $2, but $actual"
    return 1
  }
}
