# shellcheck shell=bash
# The parts of the benchmark and the soak tests that could be wrong without failing.

source "$ROOT/bin/lib/common.sh"
source "$ROOT/load-tests/bench/scripts/corpus.sh"
source "$ROOT/load-tests/lib/generate.sh"

chosen() { printf '%s\n' "$@" | choose_versions | xargs; }

test_corpus_is_the_usual_three_or_else_the_newest() {
  assert_equal "${CORPUS_VERSIONS[*]}" "$(chosen 6.1.999-1 "${CORPUS_VERSIONS[@]}" 6.1.170-3)"
  assert_equal "6.1.176-1 6.1.999-1 6.1.1000-1" "$(chosen 6.1.1000-1 6.1.99-1 6.1.999-1 6.1.176-1)"
}

test_table_puts_stores_side_by_side_with_totals() {
  printf '%s\t%s\t%d\t%d\t%d\n' \
    a "one step" 1000 2000 $((3 << 30)) a two 500 100 $((1 << 20)) \
    b "one step" 4000 5000 $((6 << 20)) b two 200 300 0 |
    LC_ALL=C awk -f "$ROOT/load-tests/bench/scripts/table.awk" | tr -s ' ' >table
  assert_contains table "one step | 1.0 2.0 3072.0 | 4.0 5.0 6.0"
  assert_contains table "total | 1.5 2.1 3073.0 | 4.2 5.3 6.0"
}

test_timing_compares_every_known_upload_with_every_new_one() {
  printf '%s\n' "new 0.010" "new 0.030" "known 0.010" "known 0.020" "own 0.005" |
    LC_ALL=C awk -f "$ROOT/load-tests/bench/scripts/timing.awk" >summary
  assert_contains summary "new 20 ms, another's 15 ms, own 5 ms; another's is the faster in 62% of pairs"
}

test_generated_data_has_the_size_asked_and_follows_its_seed() {
  local size
  for size in 0 1 $((32 * MIB + 7)); do
    assert_equal "$size" $(($(generate 1 "$size" | wc -c)))
  done
  assert_equal "$(generate 1 999 | sha256)" "$(generate 1 999 | sha256)"
  assert_fails test "$(generate 1 999 | sha256)" = "$(generate 2 999 | sha256)"
  assert_equal 13958643712 "$(parse_size 13G)"
}
