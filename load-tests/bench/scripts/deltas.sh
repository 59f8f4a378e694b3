# shellcheck shell=bash
# What the later versions of a series cost in space and time, when only their changes are stored.

SHORT_NIGHTS=8

needs_deltas() {
  restic_prepare
  tools_prepare
  need_tool sqlite3
  load_corpus
  load_releases
}

bench_deltas() {
  local night nights=()
  for ((night = 1; night <= SHORT_NIGHTS; night++)); do
    database_night "$SCRATCH/database" "$night"
    nights+=("$SCRATCH/night-$night.db")
    cp "$SCRATCH/database" "${nights[-1]}"
  done
  hapax_start
  compare_series "Nights of a SQLite file" 15 1 "${nights[@]}"
  back_up_nights sealed "${nights[@]}"
  back_up_nights client-encrypted "${nights[@]}"
  compare_series "Releases of typescript" 13 "" "${RELEASE_TARS[@]}"
  compare_series "Linux source tars" 22 2 "${TARS[@]}"
  kill_server
  compare_unlike
  long_series
}

# compare_series TITLE MOST_MIB LEAST_SPEED FILE...: each file gets a key with its version in it.
compare_series() {
  local file later second
  : >"$SCRATCH/targets"
  for file in "${@:5}"; do [[ -z $3 ]] || target "${file##*/}" speed "$3"; done
  against_restic series_round "${@:4}"
  heading "$1: medians of $ROUNDS, on a warm server"
  print_comparison
  later=$(result_median "the later ones" 5)
  echo "The later ones add $(mib "$later") MiB. Target at most $2: $(verdict "$later <= $2 * $MIB")."
  second=$(recorded_median second-tenant)
  echo "The whole series from a second tenant adds $(mib "$second") MiB, $(percent "$second" "$later")" \
    "of that. Target at most 200%: $(verdict "$second <= 2 * $later")."
  rm "$SCRATCH/series-second-tenant"
}

series_round() {
  local file before
  step "${1##*/}" put first "${1##*/}" "$1"
  mv "$SCRATCH/results" "$SCRATCH/results-so-far"
  for file in "${@:2}"; do step "${file##*/}" put first "${file##*/}" "$file"; done
  add_up "the later ones"
  cat "$SCRATCH/results" >>"$SCRATCH/results-so-far"
  mv "$SCRATCH/results-so-far" "$SCRATCH/results"

  before=$(hapax_stored_bytes)
  for file; do hapax_put second "${file##*/}" "$file"; done
  settle_hapax
  record second-tenant $(($(hapax_stored_bytes) - before))
  # shellcheck disable=SC2034 # verify reads it
  local STORES=(hapax)
  for file; do verify first "${file##*/}" "$file" && verify second "${file##*/}" "$file"; done
}

# back_up_nights MODE FILE...: the database keeps its path, as it does on a real machine.
back_up_nights() {
  local file first='' folder=$SCRATCH/backed-up
  hapax_renew
  rm -rf "$SCRATCH/config-first"
  as_tenant first mb b --mode "$1"
  mkdir -p "$folder"
  for file in "${@:2}"; do
    cp "$file" "$folder/database"
    hapax_backup first "$folder"
    settle_hapax
    first=${first:-$(hapax_stored_bytes)}
  done
  as_tenant first backup dump b latest database | cmp - "$file" || die "the last night did not come back"
  echo "With hapax backup into a $1 bucket, the later ones add $(mib $(($(hapax_stored_bytes) - first))) MiB."
}

# Random bytes over other random bytes, against as many under a new key.
compare_unlike() {
  local key bytes=$((RANDOM_BYTES / 4))
  for key in parent with without; do noise "$key" "$bytes" >"$SCRATCH/$key"; done
  # The difference is smaller than that between two runs, so this takes more of them.
  local ROUNDS=$((4 * ROUNDS + 1))
  hapax_start
  each_round unlike_round
  kill_server
  heading "$(mib "$bytes") MiB of random bytes: medians of $ROUNDS, on a warm server"
  report_speed "Without a parent" without "$bytes"
  report_speed "With a parent" with "$bytes"
  report_speed_kept with without 95
  rm "$SCRATCH"/{parent,with,without}
}

# shellcheck disable=SC2153 # each_round sets ROUND
unlike_round() {
  local key keys=(with without)
  ((ROUND % 2 == 0)) || keys=(without with)
  hapax_renew
  hapax_put first with "$SCRATCH/parent"
  for key in "${keys[@]}"; do
    settle_hapax
    timed hapax_put first "$key" "$SCRATCH/$key"
    record "$key" "$WALL_MS"
  done
  for key in "${keys[@]}"; do
    verify first "$key" "$SCRATCH/$key"
    delete_object "${TOKENS[first]}" "$key"
  done
  collect_now
}

long_series() {
  local night file=$SCRATCH/long.db before added=() fresh left
  hapax_start
  for ((night = 1; night <= DATABASE_NIGHTS; night++)); do
    say "storing night $night of $DATABASE_NIGHTS"
    database_night "$file" "$night"
    before=$(hapax_stored_bytes)
    hapax_put first "night-$night.db" "$file"
    added[night]=$(($(hapax_stored_bytes) - before))
  done
  heading "$DATABASE_NIGHTS nights of the SQLite file"
  echo "The second adds $((added[2] / 1024)) KiB, and the last $((added[-1] / 1024)) KiB:" \
    "$(percent "${added[-1]}" "${added[2]}"). Target at most 300%:" \
    "$(verdict "${added[-1]} <= 3 * ${added[2]}")."
  echo "No later night adds more than $(($(maximum "${added[@]:2}") / 1024)) KiB. The store has" \
    "$(mib "$(hapax_stored_bytes)") MiB."
  read_long_series "$file"

  for ((night = 1; night < DATABASE_NIGHTS; night++)); do
    delete_object "${TOKENS[first]}" "night-$night.db"
  done
  collect_now
  verify first "night-$DATABASE_NIGHTS.db" "$file"
  left=$(hapax_stored_bytes)
  hapax_renew
  hapax_put first fresh "$file"
  fresh=$(($(hapax_stored_bytes) - left))
  echo "With all but the last deleted and collected, it has $(mib "$left") MiB: $(percent "$left" "$fresh")" \
    "of a fresh one. Target at most 130%: $(verdict "100 * $left <= 130 * $fresh")."
  kill_server
}

# read_long_series LAST_FILE: a read takes a tenth of a second, so each round has several.
read_long_series() {
  local first_speed last_speed
  each_round long_series_round
  verify first night-1.db "$SCRATCH/night-1.db"
  verify first "night-$DATABASE_NIGHTS.db" "$1"
  first_speed=$(mib_per_second "$(wc -c <"$SCRATCH/night-1.db")" "$(recorded_median night-1)")
  last_speed=$(mib_per_second "$(wc -c <"$1")" "$(recorded_median "night-$DATABASE_NIGHTS")")
  echo "The first reads at $first_speed MiB/s, and the last at $last_speed:" \
    "$(percent "$last_speed" "$first_speed"). Target at least 70%:" \
    "$(verdict "100 * $last_speed >= 70 * $first_speed")."
}

long_series_round() {
  local read night
  settle_hapax
  for ((read = 0; read < 9; read++)); do
    for night in 1 "$DATABASE_NIGHTS"; do
      timed hapax_get first "night-$night.db" >/dev/null
      record "night-$night" "$WALL_MS"
    done
  done
}
