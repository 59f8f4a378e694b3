{{- $services := include "hapax.services" . | fromYaml }}
{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
{{- range $service, $traits := $services }}
{{- $this := dict "root" $ "service" $service }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "hapax.metadata" $this | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "hapax.selector" $this | nindent 6 }}
  policyTypes: [Ingress{{ if $policy.egress.enabled }}, Egress{{ end }}]
  ingress:
    - ports: [{port: {{ $traits.ports.ops }}}]
      {{- with $policy.monitoring }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- if eq $service "ingest" }}
    - ports: [{port: {{ $traits.ports.rest }}}, {port: {{ $traits.ports.s3 }}}]
      {{- with $policy.clients }}
      from:
        {{- toYaml . | nindent 8 }}
        - podSelector:
            matchLabels:
              {{- include "hapax.selector" (dict "root" $ "service" "test") | nindent 14 }}
      {{- end }}
    {{- else }}
    - ports: [{port: {{ $traits.ports.internal }}}]
      from:
        {{- range $caller, $theirs := $services }}{{ if has $service $theirs.calls }}
        - podSelector:
            matchLabels:
              {{- include "hapax.selector" (dict "root" $ "service" $caller) | nindent 14 }}
        {{- end }}{{ end }}
    {{- end }}
  {{- if $policy.egress.enabled }}
  egress:
    {{- /* To any address: a node-local cache is not a pod that a selector could name. */}}
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- range $traits.calls }}
    - ports: [{port: {{ (get $services .).ports.internal }}}]
      to:
        - podSelector:
            matchLabels:
              {{- include "hapax.selector" (dict "root" $ "service" .) | nindent 14 }}
    {{- end }}
    {{- range $need, $needed := dict "kafka" $traits.kafka "bucket" $traits.bucket "oidc" (eq $service "ingest") }}
    {{- with and $needed (get $policy.egress $need) }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
