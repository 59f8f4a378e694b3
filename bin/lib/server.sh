# shellcheck shell=bash
# Runs a throwaway server in WORK.

source "$LIB/launch.sh"
source "$LIB/workdir.sh"
source "$LIB/api.sh"

[[ -r /proc/self/stat ]] || die "this needs Linux: it reads /proc"

now_ms() { date +%s%3N; }

# prepare_server [SERVE_ARGS...]: builds now, so that no start is charged for it and every start
# runs the same code.
prepare_server() {
  prepare_launch
  place_server "$@"
}

# place_server [SERVE_ARGS...]
place_server() {
  have curl || die "this needs curl"
  SERVE_ARGS=("$@")
  DATA=$WORK/data
  choose_port
  URL=http://127.0.0.1:$PORT
}

# Not --port 0: a restart should get its old port back, as it must in real use. The range lies
# below the one from which the kernel picks.
choose_port() { PORT=$(free_port $((20000 + $$ % 10000))); }

# free_port FROM
free_port() {
  local port=$1
  while grep -qs ":$(printf %04X "$port") " /proc/net/tcp /proc/net/tcp6; do port=$((port + 1)); done
  echo "$port"
}

# Returns at once; await_server waits. EXEC_SERVER may name a function that starts another program.
spawn_server() {
  SPAWNED_MS=$(now_ms)
  "${EXEC_SERVER:-exec_hapax}" serve --data "$DATA" --recovery-dir "$WORK/recovery" --port "$PORT" --s3-port 0 "${SERVE_ARGS[@]}" \
    </dev/null >>"$WORK/server.log" 2>&1 &
  SERVER_PID=$!
}

require_server_alive() { kill -0 "$SERVER_PID" 2>/dev/null || die "the server has exited by itself"; }

# await_server SECONDS: sets READY_MS, the time since the spawn.
await_server() {
  local status
  while :; do
    require_server_alive
    status=$(http --max-time 2 -o /dev/null -w '%{http_code}' "$URL/readyz" 2>/dev/null) || true
    READY_MS=$(($(now_ms) - SPAWNED_MS))
    ((READY_MS <= $1 * 1000)) || die "the server was not ready within $1 s"
    [[ $status != 200 ]] || return 0
    sleep 0.1
  done
}

start_server() {
  spawn_server
  await_server 120
}

kill_server() {
  require_server_alive
  kill_and_wait "$SERVER_PID"
}

# kill_and_wait PID: silenced, because bash announces a killed job.
kill_and_wait() {
  {
    kill -9 "$1"
    wait "$1" || true
  } 2>/dev/null
}

# server_setting FILE NAME: a value from DATA/FILE.
server_setting() { sed -n "s/^$2=//p" "$DATA/$1" | grep . || die "no $2 in $DATA/$1"; }
