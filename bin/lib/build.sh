# shellcheck shell=bash
# Builds the server, the client and the lab when their sources have changed.
#
# A JVM reads its jars for as long as it runs, and Maven rewrites them in place. So each build is
# copied to a folder of its own under $BUILDS, which never changes afterwards:
#   *.jar, lib/  the server, the client and the lab
#   *.aot        what the launcher keeps to start them quickly
#   sources      the files that it was built from; dated when the build began
#   in-use       every process that runs the build holds a shared lock on this

source "$LIB/jdk.sh"

BUILDS=$CACHE/builds
# shellcheck disable=SC2034 # read by the launcher
ENCLAVE_IMAGE=$CACHE/enclave

# Sets BUILD to an up-to-date build, and keeps it from being pruned while this process lives.
use_build() { with_lock build choose_build; }

# As use_build, but fails instead of building. It takes no turn, so that the clients of a pipeline
# do not wait for each other. The last test sees if the build was pruned before it was locked.
use_fresh_build() {
  build_is_fresh || return
  name_current_build
  exec 8>>"$BUILD/in-use" && lock 8 shared && [[ -f $BUILD/$CLIENT_JAR ]]
}

choose_build() {
  build_is_fresh || build
  name_current_build
  exec 8>>"$BUILD/in-use"
  lock 8 shared
  prune_builds
}

name_current_build() {
  BUILD=$BUILDS/$(readlink "$BUILDS/current")
  # shellcheck disable=SC2034 # read by the launcher
  BUILD_CACHE=$BUILD
}

# Starts from the poms, so that a large data folder in the checkout is never walked.
list_sources() (
  cd "$ROOT" || exit
  starts=()
  for pom in pom.xml */pom.xml */*/pom.xml; do
    [[ -f $pom && ! $pom =~ ^(load-tests|examples|release|simulation)/ ]] || continue
    starts+=("$pom")
    main=${pom%pom.xml}src/main
    [[ ! -d $main ]] || starts+=("$main")
  done
  find "${starts[@]}" -type f | LC_ALL=C sort
)

build_is_fresh() {
  local stamp=$BUILDS/current/sources
  [[ -f $BUILDS/current/$JAR && -f $BUILDS/current/$CLIENT_JAR ]] || return 1
  [[ -f $BUILDS/current/$LAB_JAR ]] || return 1
  [[ -f $stamp && $(list_sources) == "$(<"$stamp")" ]] || return 1
  # find, not [[ -nt ]]: old bash compares whole seconds.
  # shellcheck disable=SC2016 # the inner shell expands these
  [[ -z $(cd "$ROOT" && list_sources | tr '\n' '\0' |
    xargs -0 sh -c 'find "$@" -newer "$0"' "$stamp") ]]
}

build() {
  local log=$CACHE/build.log new
  use_java javac
  say "building (the first time takes a few minutes)"
  mkdir -p "$BUILDS"
  new=$BUILDS/$(date +%Y%m%d-%H%M%S)-$$
  mkdir "$new"
  # Written first, so that a file edited during the build counts as newer.
  list_sources >"$new/sources"
  # Without clean, Maven would keep deleted resources and stale generated sources.
  if ! (cd "$ROOT" && ./mvnw -B -q -ntp -Dquick -Dmaven.test.skip=true clean package) \
    </dev/null >"$log" 2>&1; then
    rm -rf "$new"
    cat "$log" >&2
    die "the build failed"
  fi
  copy_jars "$new"
  ln -sfn "${new##*/}" "$BUILDS/current"
}

# copy_jars DIR: what Maven last made. The programs share lib/, since each jar's manifest names its
# own libraries.
copy_jars() {
  local jar
  for jar in "services/standalone/target/$JAR" "clients/cli/target/$CLIENT_JAR" "lab/target/$LAB_JAR"; do
    cp -R "$ROOT/$jar" "$ROOT/${jar%/*}/lib" "$1"
  done
}

# Removes every build that nothing runs, interrupted ones included.
prune_builds() {
  local old
  for old in "$BUILDS"/*; do
    [[ -d $old && ! -L $old && $old != "$BUILD" ]] || continue
    if lock 7 try 7>>"$old/in-use"; then rm -rf "$old"; fi
  done
}
