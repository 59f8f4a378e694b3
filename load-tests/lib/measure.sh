# shellcheck shell=bash
# Measures the time, CPU, memory and disk that a throwaway server and its clients use.

source "$LIB/server.sh"

export LC_ALL=C # a decimal point, whatever the user's locale

seconds() { awk -v ms="$1" 'BEGIN { printf "%.1f", ms / 1000 }'; }

mib() { awk -v bytes="$1" 'BEGIN { printf "%.1f", bytes / 1048576 }'; }

# process_cpu_ms PID: user and system time so far. The name before them may hold spaces.
process_cpu_ms() {
  sed 's/.*) //' "/proc/$1/stat" |
    awk -v hz="$(getconf CLK_TCK)" '{ printf "%.0f", ($12 + $13 + $14 + $15) * 1000 / hz }'
}

# thread_cpu_ms PID: a line for each thread, with its id, name and CPU so far between tabs.
thread_cpu_ms() {
  { cat "/proc/$1"/task/*/stat 2>/dev/null || true; } | awk -v hz="$(getconf CLK_TCK)" '{
    id = $1
    name = $0
    sub(/^[^(]*\(/, "", name)
    sub(/\) [^)]*$/, "", name)
    sub(/.*\) /, "")
    printf "%s\t%s\t%.0f\n", id, name, ($12 + $13) * 1000 / hz
  }'
}

peak_rss_bytes() { awk '$1 == "VmHWM:" { printf "%.0f", $2 * 1024 }' "/proc/$1/status"; }

# file_bytes DIR: the sum of its files' lengths. Files may vanish under a running server.
file_bytes() {
  { find "$1" -type f -printf '%s\n' 2>/dev/null || true; } |
    awk '{ sum += $1 } END { printf "%.0f\n", sum }'
}

# disk_bytes DIR: the blocks that it occupies. Kafka's index files are long but sparse.
disk_bytes() {
  { du -s -B1 "$1" 2>/dev/null || true; } | awk '{ sum += $1 } END { printf "%.0f\n", sum }'
}

# timed COMMAND...: sets WALL_MS, and CPU_MS for the command and its children.
# shellcheck disable=SC2034 # read by the caller
timed() {
  local TIMEFORMAT='%3R %3U %3S' wall user system
  { time "$@" 2>&3; } 3>&2 2>"$WORK/time" || return
  read -r wall user system <"$WORK/time"
  WALL_MS=$((10#${wall/./}))
  CPU_MS=$((10#${user/./} + 10#${system/./}))
}

# server_jcmd COMMAND...
server_jcmd() { "$(dirname "$(readlink "/proc/$SERVER_PID/exe")")/jcmd" "$SERVER_PID" "$@"; }

# Samples Kafka's folder for as long as this server runs.
watch_kafka() {
  while kill -0 "$SERVER_PID" 2>/dev/null; do
    disk_bytes "$DATA/kafka"
    sleep 0.5
  done >>"$WORK/kafka-sizes" &
}

report_server() {
  local final peak
  require_server_alive
  final=$(disk_bytes "$DATA/kafka")
  peak=$(sort -n "$WORK/kafka-sizes" - <<<"$final" | tail -n 1)
  echo "Server: peak RSS $(mib "$(peak_rss_bytes "$SERVER_PID")") MiB"
  echo "Kafka on disk: peak $(mib "$peak") MiB (sampled twice a second), final $(mib "$final") MiB"
  echo "State on disk: final $(mib "$(disk_bytes "$DATA/state")") MiB"
}
