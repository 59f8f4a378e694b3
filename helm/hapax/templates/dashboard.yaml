{{- with .Values.monitoring.dashboard }}{{ if .enabled -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "hapax.fullname" $ }}-dashboard
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- merge dict .labels (include "hapax.releaseLabels" $ | fromYaml) | toYaml | nindent 4 }}
data:
  hapax.json: |
    {{- $.Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}{{ end }}
