# Lays results out side by side, with totals.
# Input, tab-separated: store, step, wall ms, CPU ms, bytes added, the server's part of the CPU.

BEGIN { FS = "\t"; width = length("total") }

!($1 in knownStore) { knownStore[$1]; stores[++storeCount] = $1 }

!($2 in knownStep) {
  knownStep[$2]
  steps[++stepCount] = $2
  if (length($2) > width) width = length($2)
}

{ add($1, $2); add($1, "total") }

function add(store, step) {
  wall[store, step] += $3 / 1000
  cpu[store, step] += $4 / 1000
  mib[store, step] += $5 / 1048576
}

function row(step,    i, at) {
  printf "%-" width "s", step
  for (i = 1; i <= storeCount; i++) {
    at = stores[i] SUBSEP step
    printf " | %7.1f %7.1f %10.1f", wall[at], cpu[at], mib[at]
  }
  print ""
}

END {
  printf "%" width "s", ""
  for (i = 1; i <= storeCount; i++) printf " | %26s", stores[i]
  printf "\n%" width "s", ""
  for (i = 1; i <= storeCount; i++) printf " | %7s %7s %10s", "wall s", "CPU s", "MiB added"
  print ""
  for (i = 1; i <= stepCount; i++) row(steps[i])
  row("total")
}
