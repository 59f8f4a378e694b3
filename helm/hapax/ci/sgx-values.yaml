# Enclaves in SGX, on nodes with Intel's device plugin, its webhook and aesmd. The images must have
# been built with --enclave. The bucket's credentials come with the service accounts.
enclave:
  mode: gramine-sgx

sgx:
  pccs: https://pccs.example.com:8081
  supplementalGroups: [108]

kafka:
  bootstrap: [kafka.example.com:9093]
  user: hapax

bucket:
  name: example-hapax
  region: eu-central-1
  serviceAccountAnnotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/hapax

internalTls:
  secretName: hapax-internal-tls

# A sealed root key opens only on the CPU that sealed it, so no two keymgr pods may share a node.
keymgr:
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - topologyKey: kubernetes.io/hostname
          labelSelector:
            matchLabels: {app.kubernetes.io/name: hapax, app.kubernetes.io/component: keymgr}

ingest:
  service: {type: LoadBalancer, restPort: 443, s3Port: 9443}
  tls: {secretName: hapax-tls, serverName: hapax.example.com}
