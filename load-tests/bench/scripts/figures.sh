# shellcheck shell=bash
# Arithmetic and wording that the parts share.

heading() { printf '\n== %s\n\n' "$*"; }

percent() { awk -v part="$1" -v whole="$2" 'BEGIN { printf "%.0f%%", 100 * part / whole }'; }

# Of an even count, the lower of the middle two.
median() { printf '%s\n' "$@" | sort -n | sed -n "$((($# + 1) / 2))p"; }

maximum() { printf '%s\n' "$@" | sort -n | tail -n 1; }

# mib_per_second BYTES MS
mib_per_second() { awk -v bytes="$1" -v ms="$2" 'BEGIN { printf "%.0f", bytes / 1048.576 / ms }'; }

# verdict CONDITION: an arithmetic expression.
verdict() { if (($1)); then echo met; else echo MISSED; fi; }

# record SERIES VALUE: unless this is the warm-up round.
record() { ((ROUND == 0)) || echo "$2" >>"$SCRATCH/series-$1"; }

recorded() { paste -sd ' ' "$SCRATCH/series-$1"; }

# shellcheck disable=SC2046 # a list of numbers
recorded_median() { median $(recorded "$1"); }

# report_speed TITLE SERIES BYTES: for a series of milliseconds.
report_speed() {
  echo "$1: $(mib_per_second "$3" "$(recorded_median "$2")") MiB/s (ms: $(recorded "$2"))"
}

# report_speed_kept SERIES BASE_SERIES TARGET_PERCENT
report_speed_kept() {
  local ms base
  ms=$(recorded_median "$1")
  base=$(recorded_median "$2")
  echo "  That keeps $(percent "$base" "$ms") of the speed." \
    "Target at least $3%: $(verdict "100 * $base >= $3 * $ms")."
}
