{{- range $service, $traits := include "hapax.services" . | fromYaml }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "hapax.metadata" (dict "root" $ "service" $service) | nindent 2 }}
  {{- with and $traits.bucket $.Values.bucket.serviceAccountAnnotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
automountServiceAccountToken: false
{{- end }}
