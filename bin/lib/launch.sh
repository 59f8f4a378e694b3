# shellcheck shell=bash
# Starts the JVM. Two steps, so that a soak test can start the same build many times.

source "$LIB/build.sh"
source "$LIB/jvm-flags.sh"

prepare_launch() {
  use_build
  use_java java
}

# exec_hapax ARGS...: the JVM takes over this pid, so signals reach it directly.
exec_hapax() {
  local flags=() flag
  while IFS= read -r flag; do
    [[ -z $flag ]] || flags+=("$flag")
  done <<<"$(jvm_flags)"
  exec "$JAVA_HOME/bin/java" "${flags[@]}" -jar "$BUILD/$JAR" "$@"
}
