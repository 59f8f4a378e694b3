# One node, one broker without authentication, no SGX. It loses data with that node, and hides none from it.
enclave:
  mode: simulated

kafka:
  bootstrap: [kafka:9092]
  security: PLAINTEXT
  allowUnsafe: true
  replicas: 1
  shards: 2
  catalogPartitions: 1

bucket:
  name: hapax
  endpoint: http://seaweedfs:8333
  credentials: {name: hapax-bucket}

ingest:
  replicas: 1
  autoscaling: {enabled: false}
  heap: 512m
  resources:
    requests: {cpu: 250m, memory: 768Mi}
    limits: {memory: 1536Mi}

dedup:
  replicas: 1
  standbys: 0
  heap: 512m
  resources:
    requests: {cpu: 250m, memory: 768Mi}
    limits: {memory: 1536Mi}
  storage: {size: 5Gi}
  topK: 65536
  tableMemory: 128M

catalog:
  replicas: 1
  standbys: 0
  heap: 256m
  resources:
    requests: {cpu: 100m, memory: 512Mi}
    limits: {memory: 1Gi}
  storage: {size: 5Gi}

keymgr:
  replicas: 1
  resources:
    requests: {cpu: 50m, memory: 256Mi}
    limits: {memory: 768Mi}
