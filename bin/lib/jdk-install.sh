# shellcheck shell=bash
# Installs a JDK under $CACHE, or says how to.

source "$LIB/conda.sh"
source "$LIB/download.sh"

install_jdk() {
  install_temurin || conda_install jdk "openjdk=$JAVA_RELEASE" || {
    explain_jdk_install >&2
    exit 1
  }
}

temurin_url() {
  local os=linux arch
  [[ ! -f /etc/alpine-release ]] || os=alpine-linux
  [[ $OSTYPE != darwin* ]] || os=mac
  arch=$(uname -m)
  case $arch in
    x86_64 | amd64) arch=x64 ;;
    arm64) arch=aarch64 ;;
  esac
  printf '%s/v3/binary/latest/%s/ga/%s/%s/jdk/hotspot/normal/eclipse\n' \
    "${HAPAX_ADOPTIUM_API:-https://api.adoptium.net}" "$JAVA_RELEASE" "$os" "$arch"
}

# The API redirects to one release's archive and its checksum lies beside it, so the two match even
# if a new release appears in between.
install_temurin() {
  local url listed
  have curl || {
    say "cannot download a JDK without curl"
    return 1
  }
  say "no JDK $JAVA_RELEASE found; downloading Temurin into $CACHE/jdk"
  url=$(fetch -o /dev/null -w '%{redirect_url}' "$(temurin_url)") || return 1
  listed=$(fetch -L "$url.sha256.txt") || return 1
  install_archive "$url" "${listed%%[[:space:]]*}" "$CACHE/jdk/temurin-$JAVA_RELEASE"
}

explain_jdk_install() {
  cat <<EOT
Hapax needs a JDK $JAVA_RELEASE. None was found, and none could be installed. Do one of these:

  1. On a machine that is online, download
       $(temurin_url)
     as jdk.tar.gz, bring it here, and unpack it:
       mkdir -p $(printf %q "$CACHE/jdk") && tar -xzf jdk.tar.gz -C $(printf %q "$CACHE/jdk")

  2. Name a JDK $JAVA_RELEASE that you have (the folder that holds bin/javac):
       export HAPAX_JAVA_HOME=/path/to/jdk-$JAVA_RELEASE
EOT
}
