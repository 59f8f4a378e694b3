# shellcheck shell=bash
# What sharding costs in space: more shards mean smaller segments, which compress less well.

needs_shards() { load_corpus; }

bench_shards() {
  local shards i bytes=()
  for shards in 1 16; do
    say "storing the tars with --shards $shards"
    hapax_start --shards "$shards"
    put_tars
    settle_hapax
    bytes[shards]=$(hapax_stored_bytes)
    for i in "${!TARS[@]}"; do verify first "tar-$i" "${TARS[i]}"; done
    kill_server
  done
  heading "Shards: the blob store after all tars"
  echo "1 shard: $(mib "${bytes[1]}") MiB. 16 shards: $(mib "${bytes[16]}") MiB," \
    "$(percent "${bytes[16]}" "${bytes[1]}") of that." \
    "Target at most 120%: $(verdict "100 * ${bytes[16]} <= 120 * ${bytes[1]}")."
}
