# shellcheck shell=bash
# Assembles and signs the enclave's Gramine image.

source "$LIB/jdk.sh"

# Protobuf needs the last two.
ENCLAVE_MODULES=java.base,java.logging,jdk.unsupported

require_gramine() { have gramine-manifest || die "this needs Gramine 1.9, and gramine-manifest is not on the PATH"; }

# gramine_value EXPRESSION: asks Gramine's own template engine, which knows where it is installed.
gramine_value() {
  printf 'libos.entrypoint = "{{ %s }}"\nloader.entrypoint.uri = "file:/dev/null"\n' "$1" |
    gramine-manifest --no-check - - | sed -n 's/^entrypoint = "\(.*\)"$/\1/p'
}

# make_image JAR DIR
make_image() {
  local jar=$1 image=$2 libraries name
  use_java javac
  [[ ! -d $image || -f $image/enclave.jar || -z $(ls -A "$image") ]] ||
    die "$image holds something other than an enclave image"
  mkdir -p "$image"
  (cd "$image" && rm -rf runtime gramine enclave.jar hapax.manifest hapax.manifest.sgx hapax.sig)
  cp "$jar" "$image/enclave.jar"
  "$JAVA_HOME/bin/jlink" --add-modules "$ENCLAVE_MODULES" --no-header-files --no-man-pages \
    --strip-java-debug-attributes --output "$image/runtime"

  mkdir -p "$image/gramine/lib"
  cp "$(gramine_value gramine.libos)" "$image/gramine/libsysdb.so"
  libraries=$(gramine_value 'gramine.runtimedir()')
  for name in ld-linux-x86-64.so.2 libc.so.6 libdl.so.2 libm.so.6 libpthread.so.0 librt.so.1; do
    cp "$libraries/$name" "$image/gramine/lib"
  done
  (cd "$image" && gramine-manifest -Dtcb_statuses="${HAPAX_SGX_TCB_STATUSES:-}" \
    -Dmin_evaluation="${HAPAX_SGX_MIN_EVALUATION:-}" \
    "$ROOT/enclave/gramine/hapax.manifest.template" hapax.manifest)
}

# sign_image DIR [KEY]: prints the measurement. Hapax trusts that and never the signer, so any key
# will do; the CPU only insists that there is one.
sign_image() (
  key=$2
  [[ -z $key || $key == /* ]] || key=$PWD/$key
  if [[ -z $key ]]; then
    key=$CACHE/enclave-signing-key.pem
    [[ -f $key ]] || gramine-sgx-gen-private-key "$key" >&2
  fi
  cd "$1" || exit
  gramine-sgx-sign --quiet --key "$key" --manifest hapax.manifest --output hapax.manifest.sgx >&2
  gramine-sgx-sigstruct-view hapax.sig | sed -n 's/^ *mr_enclave: *//p' | grep -E '^[0-9a-f]{64}$'
)
