# On top of the trial profile and the Strimzi example: TLS on every hop, with the chart's own certificate inside, enclaves as processes, two keymgrs.
enclave: {mode: process}
kafka:
  config: {name: hapax-kafka}
bucket:
  endpoint: https://seaweedfs:8333
  prefix: cluster/
  ca: {name: hapax-tls}
jvmOptions: [-XX:TieredStopAtLevel=1]
ingest:
  tls: {secretName: hapax-tls, serverName: hapax.test}
  s3Domains: [hapax.test]
  directContainers: false
  drainDelay: 1s
keymgr: {replicas: 2}
monitoring:
  serviceMonitor: {enabled: true}
test:
  tenantToken: {name: hapax-tenant}
