# shellcheck shell=bash
# The Secrets that an operator would make before installing.

# Hapax, Kafka, SeaweedFS and the API server all show this one certificate.
make_certificates() (
  mkdir "$WORK/tls" && cd "$WORK/tls" || exit
  printf '[req]\ndistinguished_name = none\n[none]\n' >openssl.cnf
  new=(openssl req -config openssl.cnf -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes)
  quietly "${new[@]}" -x509 -days 2 -subj /CN=ca -addext basicConstraints=critical,CA:true -keyout ca.key -out ca.crt
  quietly "${new[@]}" -subj /CN=hapax -keyout tls.key -out tls.csr
  quietly openssl x509 -req -in tls.csr -CA ca.crt -CAkey ca.key -set_serial 1 -days 2 -out tls.crt \
    -extfile <(echo subjectAltName=DNS:hapax.test,DNS:hapax-log-kafka-bootstrap,DNS:seaweedfs,IP:127.0.0.1)
)

# secret NAME: a random value that stays the same for this run. Its file ends in a newline, as most do.
secret() {
  mkdir -p "$WORK/secrets"
  [[ -f $WORK/secrets/$1 ]] || openssl rand -hex 24 >"$WORK/secrets/$1"
  cat "$WORK/secrets/$1"
}

# make_secret NAMESPACE NAME [KEY VALUE]...
make_secret() {
  jq -n --arg name "$2" '{metadata: {name: $name}, stringData: ($ARGS.positional
    | [range(0; length; 2) as $i | {(.[$i]): (.[$i + 1] + "\n")}] | add)}' --args -- "${@:3}" |
    kube_create "/api/v1/namespaces/$1/secrets"
}

# make_secrets NAMESPACE
make_secrets() {
  local key pairs=() name
  for key in cluster-secret metrics-token ingest-credential admin-token; do pairs+=("$key" "$(secret "$key")"); done
  make_secret "$1" hapax "${pairs[@]}"
  make_secret "$1" hapax-kafka password "$(secret kafka)" client.properties client.rack=here
  make_secret "$1" hapax-bucket access-key-id hapax secret-access-key "$(secret bucket)"
  for name in hapax-tls hapax-internal-tls hapax-log-cluster-ca-cert; do
    make_secret "$1" "$name" tls.crt "$(<"$WORK/tls/tls.crt")" tls.key "$(<"$WORK/tls/tls.key")" ca.crt "$(<"$WORK/tls/ca.crt")"
  done
}
