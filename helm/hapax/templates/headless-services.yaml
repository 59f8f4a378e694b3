{{- range $service, $traits := include "hapax.services" . | fromYaml }}
{{- $this := dict "root" $ "service" $service }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "hapax.metadata" $this | nindent 2 }}
spec:
  clusterIP: None
  {{- /* Callers find out for themselves who owns what, and a draining pod still answers. */}}
  publishNotReadyAddresses: true
  selector:
    {{- include "hapax.selector" $this | nindent 4 }}
  ports:
    {{- range $name, $port := pick $traits.ports "internal" "ops" }}
    - {name: {{ $name }}, port: {{ $port }}, targetPort: {{ $name }}}
    {{- end }}
{{- end }}
