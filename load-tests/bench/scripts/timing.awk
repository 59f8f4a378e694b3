# Reads lines of "new|known|own SECONDS". Prints the means, and how often a known upload is faster than
# a new one over all pairs of the two: the area under the ROC curve of a guess by time.
{
  times[$1, ++count[$1]] = $2
  sum[$1] += $2
}

END {
  for (n = 1; n <= count["new"]; n++) {
    for (k = 1; k <= count["known"]; k++) {
      faster += (times["known", k] < times["new", n]) + (times["known", k] == times["new", n]) / 2
    }
  }
  printf "new %.0f ms, another's %.0f ms, own %.0f ms; another's is the faster in %.0f%% of pairs\n",
    1000 * sum["new"] / count["new"], 1000 * sum["known"] / count["known"],
    1000 * sum["own"] / count["own"],
    100 * faster / (count["new"] * count["known"])
}
