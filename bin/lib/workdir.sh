# shellcheck shell=bash
# A temporary folder, WORK, and the end of every background job when the script ends.

make_workdir() {
  WORK=$(mktemp -d "${TMPDIR:-/tmp}/hapax-${0##*/}.XXXXXX")
  trap leave_workdir EXIT
  trap 'exit 130' INT
  trap 'exit 143' TERM
}

leave_workdir() {
  local status=$? pid
  {
    for pid in $(jobs -p); do kill -9 "$pid" || true; done
    wait
  } 2>/dev/null
  # A failure that involves the server may not happen twice, so its evidence stays.
  if ((status != 0 && status != 130 && status != 143)) && [[ -f $WORK/server.log ]]; then
    say "the server's log ends:"
    tail -n 20 "$WORK/server.log" >&2
    say "the log and the data are kept in $WORK"
  else
    rm -rf "$WORK" 2>/dev/null || { chmod -R u+w "$WORK" && rm -rf "$WORK"; }
  fi
}
