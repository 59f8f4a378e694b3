# Lays out CPU per stage, as means over `rounds`. Input, tab-separated: step, stage, ms.
# The stages `server`, `curl` and `wall` are measured totals. What the others leave of `server` is
# shown as it is, and not spread over them.

BEGIN { FS = "\t"; REST = "not sampled"; width = length(REST) }

!($1 in knownStep) { knownStep[$1]; steps[++stepCount] = $1 }

{ ms[$2, $1] += $3 }

$2 == "curl" || $2 == "wall" { next }

$2 == "server" { ms[REST, $1] += $3; next }

{ ms[REST, $1] -= $3 }

!($2 in knownStage) {
  knownStage[$2]
  stages[++stageCount] = $2
  if (length($2) > width) width = length($2)
}

function row(title, stage,    i) {
  printf "%-" width "s", title
  for (i = 1; i <= stepCount; i++) printf " | %10.2f", ms[stage, steps[i]] / rounds / 1000
  print ""
}

END {
  printf "%" width "s", ""
  for (s = 1; s <= stepCount; s++) printf " | %10s", steps[s]
  print ""
  for (s = 1; s <= stageCount; s++) row(stages[s], stages[s])
  row(REST, REST)
  row("the server in all", "server")
  row("curl", "curl")
  row("wall time", "wall")
}
