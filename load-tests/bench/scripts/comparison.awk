# Lays out the medians of Hapax and restic, with their ratio and its target. Input is tab-separated.
# The first file: step, speed|space, factor.
# The second: store, step, wall ms, CPU ms, bytes added, the server's part of the CPU, round.

BEGIN { FS = "\t"; WALL = 3; CPU = 4; BYTES = 5 }

FILENAME == ARGV[1] { kind[$1] = $2; factor[$1] = $3; next }

$7 == 0 { next } # the warm-up

!($2 in known) {
  known[$2]
  steps[++stepCount] = $2
  if (length($2) > width) width = length($2)
}

{
  n = ++count[$1, $2]
  for (column = WALL; column <= BYTES; column++) {
    for (i = n; i > 1 && sorted[$1, $2, column, i - 1] > $column + 0; i--) {
      sorted[$1, $2, column, i] = sorted[$1, $2, column, i - 1]
    }
    sorted[$1, $2, column, i] = $column + 0
  }
}

function median(store, step, column) {
  return sorted[store, step, column, int((count[store, step] + 1) / 2)]
}

function cells(store, step,    spread) {
  spread = sprintf("%.1f-%.1f", sorted[store, step, WALL, 1] / 1000,
    sorted[store, step, WALL, count[store, step]] / 1000)
  return sprintf("%6.2f %9s %6.1f %9.1f", median(store, step, WALL) / 1000, spread,
    median(store, step, CPU) / 1000, median(store, step, BYTES) / 1048576)
}

function judged(step,    ratio, met, bound) {
  if (kind[step] == "space") {
    ratio = median("hapax", step, BYTES) / median("restic", step, BYTES)
    met = ratio <= factor[step]
    bound = "<="
  } else {
    ratio = median("restic", step, WALL) / median("hapax", step, WALL)
    met = ratio >= factor[step]
    bound = ">="
  }
  if (kind[step] == "") return sprintf("speed %5.2f", ratio)
  return sprintf("%s %5.2f %s %-3s %s", kind[step], ratio, bound, factor[step], met ? "met" : "MISSED")
}

END {
  layout = "%-" width "s | %33s | %33s | %s\n"
  units = sprintf("%6s %9s %6s %9s", "wall s", "range", "CPU s", "MiB added")
  printf layout, "", "hapax", "restic", "hapax / restic"
  printf layout, "", units, units, "      ratio target"
  for (s = 1; s <= stepCount; s++) {
    printf layout, steps[s], cells("hapax", steps[s]), cells("restic", steps[s]), judged(steps[s])
  }
}
