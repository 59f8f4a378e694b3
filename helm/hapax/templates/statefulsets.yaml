{{- range $service := list "dedup" "catalog" "keymgr" }}
{{- $this := dict "root" $ "service" $service }}
{{- $own := get $.Values $service }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "hapax.metadata" $this | nindent 2 }}
spec:
  serviceName: {{ include "hapax.name" $this }}
  replicas: {{ int $own.replicas }}
  {{- /* The first replica may need a later one to get ready: keymgr-0 its root key, for one. */}}
  podManagementPolicy: Parallel
  {{- /* Lets a restarted replica catch up, and DNS name it, before an upgrade takes the next. */}}
  minReadySeconds: 30
  selector:
    matchLabels:
      {{- include "hapax.selector" $this | nindent 6 }}
  template:
    {{- include "hapax.pod" $this | nindent 4 }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $own.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ $own.storage.size }}
{{- end }}
