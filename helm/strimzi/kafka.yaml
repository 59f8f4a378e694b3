# A Kafka for Hapax, in Hapax's namespace, for the Strimzi operator.
apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata:
  name: hapax-log
spec:
  kafka:
    # 4.3 and 4.4 can leave a transaction open after a power cut (KAFKA-20734).
    version: 4.2.1
    listeners:
      - name: hapax
        type: internal
        port: 9093
        tls: true
        authentication: {type: scram-sha-512}
        networkPolicyPeers:
          - podSelector: {matchLabels: {app.kubernetes.io/name: hapax}}
    authorization: {type: simple}
    # This spreads each partition's replicas over the zones. The node pool spreads the brokers.
    rack: {topologyKey: topology.kubernetes.io/zone}
    config:
      auto.create.topics.enable: false
      unclean.leader.election.enable: false
      # Every write is synced before it is acknowledged, so all brokers may lose power at once.
      log.flush.interval.messages: 1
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
  template:
    pod:
      # No two brokers share a machine.
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector: {matchLabels: {strimzi.io/name: hapax-log-kafka}}
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {strimzi.io/name: hapax-log-kafka}}
