# shellcheck shell=bash
# The benchmark's rounds and sizes. HAPAX_BENCH_NAME overrides each NAME here.

source "$ROOT/load-tests/lib/generate.sh"

# shellcheck disable=SC2034 # read by the parts
read_settings() {
  ROUNDS=$(count_setting ROUNDS 3) # measured, after one that warms up
  OBJECTS=$(count_setting OBJECTS 10000) # the smaller store of --collection
  TIMING_PAIRS=$(count_setting TIMING_PAIRS 200) # of each size in --timing
  RANDOM_BYTES=$(size_setting RANDOM_BYTES 2G)
  RANGES=$(count_setting RANGES 300) # in each object
  RANGE_OBJECT_BYTES=$(size_setting RANGE_OBJECT_BYTES 1G)
  SMALL_OBJECTS=$(count_setting SMALL_OBJECTS 10000) # in each run
  SYNC_FILES=$(count_setting SYNC_FILES 10000)
  FEW_ENTRIES=$(count_setting FEW_ENTRIES 2000000)
  MANY_ENTRIES=$(count_setting MANY_ENTRIES 20000000)
  UPLOADED_ENTRIES=$(count_setting UPLOADED_ENTRIES 200000) # of those; the rest skip Kafka
  INDEX_UPLOAD_BYTES=$(size_setting INDEX_UPLOAD_BYTES 512M)
  VERSIONS=$(count_setting VERSIONS 30)
  VERSION_BYTES=$(size_setting VERSION_BYTES 512M)
  DATABASE_ROWS=$(count_setting DATABASE_ROWS 400000)
  DATABASE_NIGHTS=$(count_setting DATABASE_NIGHTS 60) # in the long series of --deltas
  NIGHTS=$(count_setting NIGHTS 30)
  LARGE_FILE_BYTES=$(size_setting LARGE_FILE_BYTES 2G)
  MANY_FILES=$(count_setting MANY_FILES 1000000) # a fifth of them in one folder
  MOUNT_BYTES=$(size_setting MOUNT_BYTES 1G)
  VOLUME_BYTES=$(size_setting VOLUME_BYTES 512M) # eight times the cache
  VOLUME_SECONDS=$(count_setting VOLUME_SECONDS 5) # of each random run
}

# count_setting NAME DEFAULT
count_setting() {
  local variable=HAPAX_BENCH_$1
  local value=${!variable:-$2}
  [[ $value =~ ^[1-9][0-9]{0,11}$ ]] || die "$variable is '$value', which is not a count of 1 or more"
  echo "$value"
}

# size_setting NAME DEFAULT: prints bytes.
size_setting() {
  local variable=HAPAX_BENCH_$1 bytes
  local value=${!variable:-$2}
  bytes=$(parse_size "$value" 2>/dev/null) || bytes=0
  ((bytes >= MIB)) || die "$variable is '$value', which is not a size of 1M or more, such as 64M or 2G"
  echo "$bytes"
}
