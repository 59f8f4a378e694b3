# shellcheck shell=bash
# Chooses the Java to use.

source "$LIB/lock.sh"
source "$LIB/jdk-install.sh"

JAVA_RELEASE=25

# java_fits HOME TOOL: is HOME of our release, and does it have bin/TOOL?
java_fits() {
  # The release file answers without starting a JVM.
  [[ -x $1/bin/java && -x $1/bin/$2 ]] &&
    grep -Eqs "^JAVA_VERSION=\"${JAVA_RELEASE}[.\"+-]" "$1/release"
}

# The java on PATH may be a symlink or a version manager's shim, so ask it where it lives.
java_home_on_path() {
  have java || return 0
  # The stub of macOS opens a dialog when there is no Java; its JDKs are in the usual folders.
  [[ $OSTYPE != darwin* || $(command -v java) != /usr/bin/java ]] || return 0
  JAVA_TOOL_OPTIONS='' JDK_JAVA_OPTIONS='' java -XshowSettings:properties -version </dev/null 2>&1 |
    sed -n 's/^ *java\.home = //p' || true
}

# Prints the possible Java homes, best first.
java_candidates() {
  local folders folder home
  if [[ -n ${HAPAX_JDK_DIRS:-} ]]; then
    IFS=: read -r -a folders <<<"$HAPAX_JDK_DIRS"
  else
    folders=(
      /usr/lib/jvm /usr/lib64/jvm /usr/java /opt/java /opt
      /Library/Java/JavaVirtualMachines ~/Library/Java/JavaVirtualMachines
      /opt/homebrew/opt /usr/local/opt /home/linuxbrew/.linuxbrew/opt
      "${SDKMAN_DIR:-${HOME:-}/.sdkman}/candidates/java"
      ~/.jdks ~/.asdf/installs/java ~/.local/share/mise/installs/java
    )
  fi
  printf '%s\n' "${JAVA_HOME:-}"
  java_home_on_path
  for folder in "${folders[@]}" "$CACHE/jdk"; do
    for home in "$folder"/*; do
      printf '%s\n' "$home"{,/Contents/Home,/libexec,/libexec/openjdk.jdk/Contents/Home}
    done
  done
  if conda_installed jdk; then printf '%s\n' "$CACHE/conda/jdk/lib/jvm"; fi
}

# find_java TOOL: exports JAVA_HOME, or fails.
find_java() {
  local home
  while IFS= read -r home; do
    if [[ -n $home ]] && java_fits "$home" "$1"; then
      export_java_home "$home"
      return 0
    fi
  done <<<"$(java_candidates)"
  return 1
}

# Absolute, because the build runs in another folder.
export_java_home() {
  JAVA_HOME=$(CDPATH='' cd "$1" && pwd)
  export JAVA_HOME
}

# use_java java|javac: exports a JAVA_HOME that has this tool, installing a JDK if need be.
use_java() {
  if [[ -z ${HAPAX_JAVA_HOME:-} ]]; then
    find_java "$1" || with_lock JDK find_or_install_java "$1"
  elif java_fits "$HAPAX_JAVA_HOME" "$1"; then
    export_java_home "$HAPAX_JAVA_HOME"
  else
    die "HAPAX_JAVA_HOME is $HAPAX_JAVA_HOME, which is not a JDK $JAVA_RELEASE with bin/$1"
  fi
}

find_or_install_java() {
  find_java "$1" && return # another process installed one while this one waited
  install_jdk
  find_java "$1" || die "what was installed under $CACHE is not a JDK $JAVA_RELEASE"
}
