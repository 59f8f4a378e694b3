{{- with .Values.monitoring.alerts }}{{ if .enabled -}}
{{- $rules := (include "hapax.alerts" $ | fromYaml).rules }}
{{- $disabled := .disabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "hapax.fullname" $ }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- merge dict .labels (include "hapax.releaseLabels" $ | fromYaml) | toYaml | nindent 4 }}
spec:
  groups:
    - name: hapax
      rules:
        {{- range required "the alerts are not valid YAML" $rules }}{{ if not (has .alert $disabled) }}
        {{- /* Aggregation drops these two, and routes and silences need them. */}}
        {{- $_ := merge .labels (dict "namespace" $.Release.Namespace "job" (include "hapax.fullname" $)) }}
        {{- list . | toYaml | nindent 8 }}
        {{- end }}{{ end }}
{{- end }}{{ end }}
