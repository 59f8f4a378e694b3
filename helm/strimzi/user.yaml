# All that Hapax may do in Kafka. Strimzi puts the password into a Secret of this name.
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: hapax-kafka
  labels: {strimzi.io/cluster: hapax-log}
spec:
  authentication: {type: scram-sha-512}
  authorization:
    type: simple
    acls:
      - {resource: {type: topic, name: hapax., patternType: prefix}, operations: [All]}
      - {resource: {type: group, name: hapax., patternType: prefix}, operations: [All]}
      - {resource: {type: transactionalId, name: hapax., patternType: prefix}, operations: [All]}
