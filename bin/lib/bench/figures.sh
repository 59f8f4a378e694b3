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
