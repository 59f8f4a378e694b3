# shellcheck shell=bash
# Makes the server's AOT cache: its classes ready linked, and profiles for the compiler.

source "$LIB/server.sh"

# Text, noise and a tar, new and known, large and small: what the compiler should expect.
rehearse() {
  local token=$1 round small
  create_bucket "$token"
  rehearse_client "$token" key new "$WORK/key"
  rehearse_client "$token" mb sealed
  for round in 1 2 3; do
    rm -rf "$WORK/files" && mkdir "$WORK/files"
    head -c 32M /dev/urandom | od -An -v -x | split -a 4 -d -b 20000 - "$WORK/files/"
    head -c 32M /dev/urandom >"$WORK/files/noise"
    tar -c -f "$WORK/files.tar" -C "$WORK" files
    put_object "$token" "new-$round" "$WORK/files.tar"
    put_object "$token" "known-$round" "$WORK/files.tar"
    get_object "$token" "known-$round" | cmp - "$WORK/files.tar"
    small=/v1/buckets/$BUCKET/objects/$round-
    api "$token" "${small}[0000-3999]" -f -T "$WORK/files/0000" >/dev/null
    api "$token" "${small}[0000-3999]" -f >/dev/null
    rehearse_client "$token" sync "$WORK/files" "sealed/$round"
  done
}

# rehearse_client TOKEN ARGS...
rehearse_client() (
  export XDG_CONFIG_HOME=$WORK/config XDG_CACHE_HOME=$WORK/cache
  export HAPAX_URL=$URL HAPAX_TOKEN=$1 HAPAX_ALLOW_SIMULATED=true
  exec_jar "$(client_flags "${@:2}")" "$BUILD/$CLIENT_JAR" --quiet "${@:2}"
)

# Trains on a throwaway server of BUILD, in WORK.
train() {
  local cache TRAINING_OUTPUT
  cache=$(server_cache)
  [[ -w ${cache%/*} ]] || die "cannot write to ${cache%/*}"
  TRAINING_OUTPUT=$cache.new
  # shellcheck disable=SC2119 # the default settings
  place_server
  say "rehearsing"
  start_server
  rehearse "$(server_setting tenant.env HAPAX_TOKEN)"
  say "writing the cache"
  kill "$SERVER_PID"
  wait "$SERVER_PID" || true
  [[ -s $TRAINING_OUTPUT ]] || die "the JVM wrote no cache"
  mv "$TRAINING_OUTPUT" "$cache"
}

train_if_needed() { [[ -f $(server_cache) ]] || train; }

# train_beside PID: yields CPU and memory to that server, and gives up when it ends.
train_beside() {
  local trainer=$BASHPID
  # These are the real server's settings, such as where its keys are.
  unset "${!HAPAX_@}"
  renice -n 19 -p "$trainer"
  echo 1000 >"/proc/$trainer/oom_score_adj"
  make_workdir
  # A failure here leaves no evidence behind, since nobody would clear it away.
  trap '{ true; leave_workdir; }' EXIT
  {
    while kill -0 "$1" 2>/dev/null; do sleep 1; done
    kill "$trainer"
  } &
  with_lock training train_if_needed
}
