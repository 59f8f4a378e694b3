# Three zones, TLS on every hop, closed networks and monitoring, on nodes without SGX.
enclave:
  mode: process

kafka:
  bootstrap: [kafka-0.example.com:9093, kafka-1.example.com:9093, kafka-2.example.com:9093]
  user: hapax
  ca: {name: hapax-kafka}
  shards: 12
  catalogPartitions: 6

bucket:
  name: hapax
  endpoint: https://objects.example.com
  credentials: {name: hapax-bucket}

internalTls:
  secretName: hapax-internal-tls

spread:
  nodes: DoNotSchedule
  zones: DoNotSchedule

ingest:
  autoscaling: {minReplicas: 3, maxReplicas: 24}
  tls: {secretName: hapax-tls, serverName: hapax.example.com}
  drainTimeout: 5m
  oidc:
    issuer: https://login.example.com
    audience: hapax
    tenantClaim: tenant
    rolesClaim: roles
    adminRole: hapax-admin

dedup:
  replicas: 3
  storage: {size: 500Gi, className: ssd}

catalog:
  replicas: 3
  storage: {size: 200Gi, className: ssd}

ingress:
  enabled: true
  className: nginx
  restHost: hapax.example.com
  s3Host: s3.example.com
  tlsSecretName: hapax-tls

networkPolicy:
  clients:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ingress}}
  monitoring:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
  egress:
    enabled: true
    kafka:
      - {to: [{ipBlock: {cidr: 192.0.2.0/24}}], ports: [{port: 9093}]}
    bucket:
      - {to: [{ipBlock: {cidr: 198.51.100.0/24}}], ports: [{port: 443}]}
    oidc:
      - {to: [{ipBlock: {cidr: 203.0.113.0/24}}], ports: [{port: 443}]}

monitoring:
  serviceMonitor: {enabled: true}
  alerts: {enabled: true}
  dashboard: {enabled: true}
