# shellcheck shell=bash
# Runs the release in RELEASE as a user with nothing but Java and an empty home.

become_stranger() {
  local nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
  STRANGER_HOME="$WORK/my home"
  STRANGER=(env -i HOME="$STRANGER_HOME" XDG_CACHE_HOME="$STRANGER_HOME/my cache" PATH="$PATH"
    JAVA_HOME="$JAVA_HOME" HAPAX_ADOPTIUM_API=file:///offline AWS_EC2_METADATA_DISABLED=true)
  mkdir "$STRANGER_HOME"
  ln -s "$RELEASE/bin/hapax" "$STRANGER_HOME/hapax"
  chmod a+rx "$WORK"
  chmod a+rwx "$STRANGER_HOME"
  cd "$STRANGER_HOME" || exit
  [[ $(id -u) == 0 ]] || return 0
  if "${nobody[@]}" ls "$JAVA_HOME/bin" "$RELEASE" >/dev/null 2>&1; then
    STRANGER=("${nobody[@]}" "${STRANGER[@]}")
  else
    say "SKIPPED: leaving root, which needs setpriv, and a JDK and a TMPDIR that others can read"
  fi
}

# stranger [NAME=VALUE...] COMMAND...
stranger() { "${STRANGER[@]}" "$@"; }

# Returns at once. The mode `process` also runs the enclave's own jar, but only on Linux.
spawn_server() {
  local mode=simulated
  [[ $OSTYPE != linux* ]] || mode=process
  "${STRANGER[@]}" HAPAX_JAVA_OPTS=-XX:TieredStopAtLevel=1 ./hapax serve --port 0 --s3-port 0 --shards 1 \
    --enclave "$mode" </dev/null >"$WORK/server.log" 2>&1 &
  SERVER_PID=$!
}

await_server() {
  local deadline=$((SECONDS + 120))
  until grep -q 'Hapax is ready' "$WORK/server.log"; do
    kill -0 "$SERVER_PID" 2>/dev/null || die "the server has exited by itself"
    ((SECONDS < deadline)) || die "the server was not ready within two minutes"
    sleep 0.2
  done
}
