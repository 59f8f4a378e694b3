{{/* The keys of Secrets that a service needs, by the flag that takes each. It gets no others. */}}
{{- define "hapax.secretFiles" -}}
{{- $values := .root.Values -}}
{{- $traits := include "hapax.traits" . | fromYaml -}}
cluster-secret-file: {{ toJson $values.secrets.cluster }}
metrics-token-file: {{ toJson $values.secrets.metricsToken }}
{{- if has .service (list "ingest" "keymgr") }}
ingest-credential-file: {{ toJson $values.secrets.ingestCredential }}
{{- end }}
{{- if eq .service "ingest" }}
admin-token-file: {{ toJson $values.secrets.adminToken }}
{{- end }}

{{- if $traits.kafka }}{{ with $values.kafka }}
{{- if hasPrefix "SASL" .security }}
kafka-password-file: {{ toJson .password }}
{{- end }}
{{- if .ca.name }}
kafka-ca: {{ toJson .ca }}
{{- end }}
{{- if .config.name }}
kafka-config: {{ toJson .config }}
{{- end }}
{{- end }}{{ end }}

{{- if $traits.bucket }}{{ with $values.bucket }}
{{- if .credentials.name }}
blob-access-key-file: {{ dict "name" .credentials.name "key" .credentials.accessKey | toJson }}
blob-secret-key-file: {{ dict "name" .credentials.name "key" .credentials.secretKey | toJson }}
{{- end }}
{{- if .ca.name }}
blob-ca: {{ toJson .ca }}
{{- end }}
{{- end }}{{ end }}
{{- end }}

{{/* Takes the root. Empty if TLS is off, which a missing value, as after --reuse-values, does not mean. */}}
{{- define "hapax.internalTlsSecret" -}}
{{- if dig "enabled" true .Values.internalTls -}}
{{ .Values.internalTls.secretName | default (printf "%s-generated-tls" (include "hapax.fullname" .)) }}
{{- end -}}
{{- end }}

{{/* The Secrets that a service mounts whole, by their folder under /etc/hapax. */}}
{{- define "hapax.tlsFolders" -}}
{{- with include "hapax.internalTlsSecret" .root }}
internal-tls: {{ quote . }}
{{- end }}
{{- if eq .service "ingest" }}{{ with .root.Values.ingest.tls.secretName }}
tls: {{ quote . }}
{{- end }}{{ end }}
{{- end }}
