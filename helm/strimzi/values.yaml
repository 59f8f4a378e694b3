# The chart's values for kafka.yaml and user.yaml. Strimzi makes both Secrets.
kafka:
  bootstrap: [hapax-log-kafka-bootstrap:9093]
  security: SASL_SSL
  user: hapax-kafka
  password: {name: hapax-kafka, key: password}
  ca: {name: hapax-log-cluster-ca-cert, key: ca.crt}
