# A Kafka for Hapax, in Hapax's namespace, for the Strimzi operator.
apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata:
  name: hapax-log
spec:
  kafka:
    listeners:
      - name: hapax
        type: internal
        port: 9093
        tls: true
        authentication: {type: scram-sha-512}
        networkPolicyPeers:
          - podSelector: {matchLabels: {app.kubernetes.io/name: hapax}}
    authorization: {type: simple}
    # Kafka does not sync before it acknowledges, so replicas must not share a power supply.
    rack: {topologyKey: topology.kubernetes.io/zone}
    config:
      auto.create.topics.enable: false
      unclean.leader.election.enable: false
      min.insync.replicas: 2
      default.replication.factor: 3
      transaction.state.log.min.isr: 2
      transaction.state.log.replication.factor: 3
      offsets.topic.replication.factor: 3
  entityOperator:
    userOperator: {} # no topic operator: ingest makes the topics
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata:
  name: nodes
  labels: {strimzi.io/cluster: hapax-log}
spec:
  roles: [broker, controller]
  replicas: 3
  storage: {type: persistent-claim, size: 500Gi}
