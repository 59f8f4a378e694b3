# shellcheck shell=bash
# Starts the JVM. Two steps, so that a soak test can start the same build many times.

source "$LIB/jars.sh"
source "$LIB/jvm-flags.sh"

prepare_launch() {
  use_build
  use_java java
}

# exec_hapax ARGS...: the JVM takes over this pid, so signals reach it directly.
exec_hapax() {
  export HAPAX_ENCLAVE_IMAGE=${HAPAX_ENCLAVE_IMAGE:-$ENCLAVE_IMAGE}
  exec_jar "$(server_cache_flags && server_flags)" "$BUILD/$JAR" "$@"
}

# exec_service NAME ARGS...: its jar in lib/ has no libraries beside it, so it borrows the server's.
exec_service() {
  local flags=() flag class
  export HAPAX_ENCLAVE_IMAGE=${HAPAX_ENCLAVE_IMAGE:-$ENCLAVE_IMAGE}
  while IFS= read -r flag; do
    [[ -z $flag ]] || flags+=("$flag")
  done <<<"$(server_flags)"
  class=dev.hapax.$1.$(tr '[:lower:]' '[:upper:]' <<<"${1:0:1}")${1:1}Program
  exec "$JAVA_HOME/bin/java" "${flags[@]}" -cp "$BUILD/$JAR" "$class" "${@:2}"
}

# The server's AOT cache fits one build and one JDK only.
server_cache() { echo "$BUILD_CACHE/server-$(cksum <"$JAVA_HOME/release" | cut -d ' ' -f 1).aot"; }

server_cache_flags() {
  if [[ -n ${TRAINING_OUTPUT:-} ]]; then
    echo "-XX:AOTCacheOutput=$TRAINING_OUTPUT"
  elif [[ -f $(server_cache) ]]; then
    echo "-XX:AOTCache=$(server_cache)"
    # JDK 25 warns on stdout that some of the cached adapters do not link.
    printf '%s\n' -XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching
  fi
}

# train_in_background ARGS...: makes the cache for the next start. With the user's own JVM flags,
# the JVM might refuse it.
train_in_background() {
  [[ ${HAPAX_TRAIN:-} != false && " $* " != *" --help "* && " $* " != *" -h "* ]] || return 0
  [[ -w $BUILD_CACHE && ! -f $(server_cache) ]] && ! user_has_jvm_flags && has_spare_memory || return 0
  say "preparing a faster next start in the background, which takes a few minutes"
  # Forked twice, because the JVM that takes over this process would never reap it.
  (
    {
      # shellcheck source=/dev/null # it loads this file, and shellcheck would follow that for ever
      source "$LIB/training.sh"
      train_beside $$
    } </dev/null >"$(server_cache).log" 2>&1 &
  )
}

# Training runs a second server, and then a third JVM. Only Linux says how much memory is free.
has_spare_memory() {
  local needed_kib=$((4 << 20)) free_kib limit
  free_kib=$(sed -n 's/^MemAvailable: *\([0-9]*\) kB/\1/p' /proc/meminfo 2>/dev/null) || return 1
  limit=$(cat "/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)/memory.max" 2>/dev/null) || limit=max
  ((${free_kib:-0} >= needed_kib)) && { [[ $limit == max ]] || ((limit / 1024 >= needed_kib)); }
}

exec_client() {
  local archive
  prepare_command
  # An archive fits one JDK only.
  archive=$BUILD_CACHE/client-$(cksum <"$JAVA_HOME/release")
  archive=${archive% *}
  [[ -e $archive.tried || ! -w $BUILD_CACHE ]] || with_lock "class archive" make_archive "$archive"
  exec_jar "$(
    [[ ! -f $archive.aot ]] || printf '%s\n' "-XX:AOTCache=$archive.aot"
    terminal_flag
    client_flags "$@"
  )" "$BUILD/$CLIENT_JAR" "$@"
}

exec_lab() {
  prepare_command
  exec_jar "$(terminal_flag && lab_flags)" "$BUILD/$LAB_JAR" "$@"
}

prepare_command() {
  use_fresh_build || use_build
  use_client_java
  # The JVM decodes arguments and file names by the locale, except on macOS. The user's own may be
  # C, or name one that is not installed.
  [[ $OSTYPE == darwin* ]] || { export LC_ALL=C.UTF-8; } 2>/dev/null
}

terminal_flag() {
  local terminal=false
  [[ ! -t 2 ]] || terminal=true
  printf '%s\n' "-Dhapax.stderr.terminal=$terminal"
}

# exec_jar FLAGS JAR ARGS...: FLAGS has one a line.
exec_jar() {
  local flags=() flag
  while IFS= read -r flag; do
    [[ -z $flag ]] || flags+=("$flag")
  done <<<"$1"
  exec "$JAVA_HOME/bin/java" "${flags[@]}" -jar "${@:2}"
}

# A search starts the java on PATH to ask where it lives, so its result is kept with the build.
use_client_java() {
  local found=$BUILD_CACHE/java-home
  if [[ -n ${HAPAX_JAVA_HOME:-} ]]; then
    use_java java
  elif [[ -n ${JAVA_HOME:-} ]] && java_fits "$JAVA_HOME" java; then
    export_java_home "$JAVA_HOME"
  elif java_fits "$found" java; then
    export_java_home "$(readlink "$found")"
  else
    use_java java
    ln -sfn "$JAVA_HOME" "$found" 2>/dev/null || true # another launcher may be doing the same
  fi
}

# make_archive PATH: writes PATH.aot, the client's classes parsed and linked. It is only a
# speed-up, so a failure is not tried again and stops nothing. It takes the client's flags,
# because the JVM ignores an archive that was made with other native access.
make_archive() {
  [[ ! -e $1.tried ]] || return 0
  if JAVA_TOOL_OPTIONS='' JDK_JAVA_OPTIONS='' "$JAVA_HOME/bin/java" "$CLIENT_HEAP" \
    "$CLIENT_COLLECTOR" "-XX:AOTCacheOutput=$1.new" "${CLIENT_FLAGS[@]}" -Xlog:all=warning \
    -cp "$BUILD/$CLIENT_JAR" dev.hapax.cli.Rehearsal "$BUILD_CACHE" </dev/null >"$1.log" 2>&1 &&
    [[ -s $1.new ]]; then
    mv "$1.new" "$1.aot"
  else
    say "commands will start more slowly without a class archive; see $1.log"
  fi
  touch "$1.tried"
}
