# shellcheck shell=bash
# Seeded test data, faster than a server can take it.

MIB=$((1 << 20))

# parse_size SIZE: 13G, 200M, 64K (powers of 1,024) or plain bytes.
parse_size() {
  [[ $1 =~ ^([0-9]+)([KMG]?)$ ]] || die "'$1' is not a size such as 13G, 200M or 4096"
  case ${BASH_REMATCH[2]} in
    K) echo $((10#${BASH_REMATCH[1]} << 10)) ;;
    M) echo $((10#${BASH_REMATCH[1]} << 20)) ;;
    G) echo $((10#${BASH_REMATCH[1]} << 30)) ;;
    *) echo $((10#$1)) ;;
  esac
}

# noise SEED BYTES: an AES-CTR key stream, which neither compresses nor repeats.
noise() {
  local key
  key=$(sha256 <<<"$1")
  head -c "$2" /dev/zero | openssl enc -aes-128-ctr -K "${key:0:32}" -iv "${key:32}"
}

# sparse SEED BYTES: three quarters spaces, so it compresses but does not repeat.
sparse() { noise "$1" "$2" | LC_ALL=C tr '\100-\377' '[ *]'; }

# generate SEED BYTES: of every 32 MiB, 30 are noise, one is sparse, and one is the same everywhere.
generate() {
  local left=$2 piece size
  for ((piece = 0; left > 0; piece++, left -= size)); do
    size=$((piece % 3 == 0 ? 30 * MIB : MIB))
    size=$((size < left ? size : left))
    case $((piece % 3)) in
      0) noise "$1/$piece" "$size" ;;
      1) sparse "$1/$piece" "$size" ;;
      2) noise shared "$size" ;;
    esac || return
  done
}
