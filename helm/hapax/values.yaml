# Four values have no default: enclave.mode, kafka.bootstrap, kafka.user (with SASL) and bucket.name.
# The chart makes no Secret but that of internalTls. Each {name, key} below points into one of yours.

fullnameOverride: ""

image:
  # Where `bin/images build --registry` put hapax-ingest, hapax-dedup, hapax-catalog and hapax-keymgr.
  registry: ""
  tag: "" # the chart's appVersion
  digests: {} # by service; one that is given pins that image
  pullPolicy: IfNotPresent
  pullSecrets: [] # names

# 32 random characters or more, each.
secrets:
  cluster: {name: hapax, key: cluster-secret} # every pod
  metricsToken: {name: hapax, key: metrics-token} # every pod, and Prometheus
  ingestCredential: {name: hapax, key: ingest-credential} # ingest and keymgr
  adminToken: {name: hapax, key: admin-token} # ingest, and the pod of `helm test`

# Mutual TLS between the services.
internalTls:
  enabled: true
  # A Secret with tls.crt, tls.key and ca.crt. Without one the chart makes its own, which upgrades
  # keep. Name one if you deploy what `helm template` prints, as Argo CD does.
  secretName: ""

enclave:
  # simulated, process, gramine-direct or gramine-sgx. Only the last protects anything from the
  # nodes, and it alone turns on the settings under `sgx`. A cluster cannot move into SGX later.
  mode: ""

sgx:
  pccs: "" # collateral comes from Intel's service without it
  # For Intel's device plugin and its webhook, which mounts the socket of the node's aesmd.
  resources:
    sgx.intel.com/epc: 2Gi
    sgx.intel.com/enclave: 1
  podAnnotations:
    sgx.intel.com/quote-provider: aesmd
  supplementalGroups: [] # the group of /dev/sgx_enclave on the nodes, unless all may open it

kafka:
  bootstrap: [] # HOST:PORT
  security: SASL_SSL # or SSL, SASL_PLAINTEXT, PLAINTEXT
  mechanism: SCRAM-SHA-512 # or SCRAM-SHA-256, PLAIN
  user: ""
  password: {name: hapax-kafka, key: password}
  ca: {name: "", key: ca.crt} # PEM; without it, Java's own roots
  config: {name: "", key: client.properties} # more client properties, such as a key for SSL
  # Accepts fewer than three replicas and a Kafka without authentication. For trials.
  allowUnsafe: false
  # These three count only at the first start, when ingest makes the topics.
  shards: 4
  catalogPartitions: 4
  replicas: 3

bucket:
  name: "" # it must exist
  prefix: ""
  endpoint: "" # for a store other than AWS
  region: us-east-1
  ca: {name: "", key: ca.crt}
  # Without a Secret, the AWS SDK looks for credentials itself.
  credentials: {name: "", accessKey: access-key-id, secretKey: secret-access-key}
  serviceAccountAnnotations: {} # for ingest, dedup and keymgr; catalog never sees the bucket

log:
  level: info # or warn, debug
  format: json # or text

jvmOptions: [] # for every service, before its own

# How replicas keep apart: ScheduleAnyway, DoNotSchedule or None.
spread:
  nodes: ScheduleAnyway
  zones: ScheduleAnyway

disruptionBudgets: true # one pod at a time, for each service that has several

# Each service also takes jvmOptions, extraArgs, extraEnv, extraVolumes, extraVolumeMounts, podLabels,
# podAnnotations, nodeSelector, tolerations, affinity and priorityClassName.
# The memory limits leave room for an enclave process and RocksDB beside the heap.

ingest:
  replicas: 2 # unless autoscaling is on
  autoscaling:
    enabled: true
    minReplicas: 2
    maxReplicas: 10
    cpuPercent: 70 # of the request
  heap: 1g
  resources:
    requests: {cpu: 2, memory: 3Gi}
    limits: {memory: 3Gi}
  service:
    type: ClusterIP
    restPort: 8080
    s3Port: 9000
    annotations: {}
  # TLS on both public ports. serverName is a name in the certificate, for `helm test`.
  tls: {secretName: "", serverName: ""}
  s3Domains: [] # BUCKET.DOMAIN names a bucket; ingress.s3Host is added
  directContainers: true # false sends all bytes through Kafka
  drainDelay: 5s # unready but serving, while load balancers catch up
  drainTimeout: 60s # for the requests in flight after that
  audit: changes # or all
  oidc: {issuer: "", audience: "", tenantClaim: "", rolesClaim: "", adminRole: ""}

# A number with s, m, h or d; "0" for never.
jobs:
  gcEvery: 1d
  gcGrace: 1d
  gcRate: "0" # bytes a second, such as 50M; "0" for no limit
  scrubEvery: 30d
  lifecycleEvery: 6h
  checkpointEvery: 15m

# Kubernetes lets no upgrade change `storage`. An empty className is the cluster's default class.
dedup:
  replicas: 2
  standbys: 1
  heap: 1g
  resources:
    requests: {cpu: 2, memory: 3Gi}
    limits: {memory: 3Gi}
  storage: {size: 100Gi, className: ""}
  topK: 524288
  tableMemory: 256M
  gcMemory: 32M

catalog:
  replicas: 2
  standbys: 1
  heap: 1g
  resources:
    requests: {cpu: 1, memory: 2Gi}
    limits: {memory: 2Gi}
  storage: {size: 50Gi, className: ""}

keymgr:
  # A replica that cannot unseal the root key gets it from another. If none can, it takes the shares.
  replicas: 3
  heap: 256m
  resources:
    requests: {cpu: 100m, memory: 1536Mi}
    limits: {memory: 1536Mi}
  storage: {size: 1Gi, className: ""}

ingress:
  enabled: false
  className: ""
  restHost: ""
  s3Host: "" # with its subdomains
  tlsSecretName: "" # for restHost, s3Host and *.s3Host
  nginxAnnotations: true # no limit on bodies, no buffering, and an hour's patience
  annotations: {}

networkPolicy:
  enabled: true
  # NetworkPolicy peers. An empty list admits everyone to those ports.
  clients: [] # REST and S3
  monitoring: [] # probes and metrics
  # When on, a pod may reach DNS, the services that it calls, and what these egress rules name.
  egress:
    enabled: false
    kafka: [] # ingest, dedup, catalog
    bucket: [] # ingest, dedup, keymgr; also the PCCS, and whatever issues the bucket's credentials
    oidc: [] # ingest

# The first two need the Prometheus Operator. `labels` are those by which it, or Grafana, finds them.
monitoring:
  serviceMonitor: {enabled: false, interval: 30s, labels: {}}
  alerts: {enabled: false, labels: {}, disabled: []}
  dashboard: {enabled: false, labels: {grafana_dashboard: "1"}}

# With a tenant's token, `helm test` also stores, reads and deletes an object as that tenant.
test:
  tenantToken: {name: "", key: token}
