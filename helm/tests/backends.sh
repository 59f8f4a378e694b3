# shellcheck shell=bash
# The Kafka and the bucket that the chart expects outside itself. Both listen in the test's own network.

SMALL_JVM=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xmx512m)

# Returns at once; await_backends waits.
start_backends() {
  secret kafka >/dev/null
  secret bucket >/dev/null
  start_kafka >"$WORK/logs/kafka" 2>&1 &
  keep_running kafka $!
  start_seaweedfs >"$WORK/logs/seaweedfs" 2>&1 &
  keep_running seaweedfs $!
}

kafka_java() { "$JAVA_HOME/bin/java" "${SMALL_JVM[@]}" -cp "$ROOT/services/standalone/target/lib/*" "$@"; }

# As the Strimzi example has it, but with one node: TLS, SCRAM, and nothing allowed without an ACL.
start_kafka() {
  cat "$WORK/tls/tls.key" "$WORK/tls/tls.crt" >"$WORK/tls/kafka.pem"
  cat >"$WORK/kafka.properties" <<END
process.roles=broker,controller
node.id=1
log.dirs=$WORK/kafka
controller.quorum.voters=1@127.0.0.1:9090
controller.listener.names=CONTROLLER
inter.broker.listener.name=LOCAL
listeners=CONTROLLER://127.0.0.1:9090,LOCAL://127.0.0.1:9091,PODS://$GATEWAY:9093
advertised.listeners=LOCAL://127.0.0.1:9091,PODS://hapax-log-kafka-bootstrap:9093
listener.security.protocol.map=CONTROLLER:PLAINTEXT,LOCAL:PLAINTEXT,PODS:SASL_SSL
ssl.keystore.type=PEM
ssl.keystore.location=$WORK/tls/kafka.pem
sasl.enabled.mechanisms=SCRAM-SHA-512
listener.name.pods.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:ANONYMOUS
auto.create.topics.enable=false
log.flush.interval.messages=1
group.initial.rebalance.delay.ms=0
log.cleaner.dedupe.buffer.size=8388608
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
END
  kafka_java kafka.tools.StorageTool format --config "$WORK/kafka.properties" --cluster-id hapaxchartteststoreAAA \
    --add-scram "SCRAM-SHA-512=[name=hapax-kafka,password=$(secret kafka)]"
  kafka_java kafka.Kafka "$WORK/kafka.properties"
}

# It makes sockets in /tmp that no flag moves, so it gets its own. The program and its keys may lie under
# the old one, and are opened first.
start_seaweedfs() {
  # shellcheck disable=SC2016 # the inner shell expands it
  env -i PATH="$PATH" HOME=/tmp AWS_ACCESS_KEY_ID=hapax AWS_SECRET_ACCESS_KEY="$(secret bucket)" \
    unshare --mount sh -c 'mount -t tmpfs tmpfs /tmp && cd /tmp && cat <&4 >tls.crt && cat <&5 >tls.key &&
      exec /proc/self/fd/3 "$@"' weed server -dir=/tmp -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false \
    -master.volumeSizeLimitMB=64 -volume.max=100 -filer -s3 -s3.ip.bind="$GATEWAY" -s3.port=8333 -s3.port.iceberg=0 \
    -s3.cert.file=tls.crt -s3.key.file=tls.key 3<"$WEED" 4<"$WORK/tls/tls.crt" 5<"$WORK/tls/tls.key"
}

# signed KEY_ID:SECRET CURL_ARGS...: an S3 request.
signed() {
  http --max-time 30 --fail-with-body --cacert "$WORK/tls/ca.crt" --aws-sigv4 aws:amz:us-east-1:s3 --user "$1" \
    -H 'x-amz-content-sha256: UNSIGNED-PAYLOAD' "${@:2}"
}

await_backends() {
  local acls as_owner=(signed "hapax:$(secret bucket)" --resolve "seaweedfs:8333:$GATEWAY")
  kube_create /apis/kafka.strimzi.io/v1/namespaces/live/kafkausers <"$ROOT/helm/strimzi/user.yaml"
  mapfile -t acls < <(list live kafkausers | jq -r '.[] | .metadata.name as $user | .spec.authorization.acls[]
    | "\($user) \(.resource | "\(.type) \(.patternType) \(.name // "kafka-cluster")") \(.operations[])"')
  quietly kafka_java "$FIXTURES/Grant.java" 127.0.0.1:9091 "${acls[@]}"

  eventually 120 "SeaweedFS" "${as_owner[@]}" -X PUT https://seaweedfs:8333/hapax
  # The first write makes it add volumes, and fails until they are there.
  eventually 60 "the bucket" "${as_owner[@]}" -T "$ROOT/LICENSE" https://seaweedfs:8333/hapax/ready
}
