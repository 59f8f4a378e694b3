# shellcheck shell=bash
# Kernel locks on open files. They end with the last process that holds the descriptor, so a
# killed process leaves no stale lock, and they survive exec.

# lock FD shared|exclusive|try: `try` is exclusive, and fails instead of waiting.
lock() {
  local flag operation
  case $2 in
    shared) flag=-s operation=1 ;;
    exclusive) flag=-x operation=2 ;;
    try) flag=-xn operation=6 ;;
  esac
  if have flock; then
    flock "$flag" "$1"
  elif have perl; then # macOS has no flock command
    perl -e 'open(my $f, ">>&=", $ARGV[0]) or die $!; exit !flock($f, $ARGV[1])' "$1" "$operation"
  else
    die "file locks need flock or perl on PATH"
  fi
}

# with_lock NAME COMMAND...: runs COMMAND in this shell, alone among the holders of NAME.
with_lock() {
  local name=$1
  shift
  mkdir -p "$CACHE/locks" || die "cannot write to $CACHE"
  {
    lock 9 try || {
      say "waiting for another process to finish with the $name"
      lock 9 exclusive
    }
    "$@"
  } 9>>"$CACHE/locks/$name"
}
