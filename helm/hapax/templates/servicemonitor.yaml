{{- with .Values.monitoring.serviceMonitor }}{{ if .enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "hapax.fullname" $ }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- merge dict .labels (include "hapax.releaseLabels" $ | fromYaml) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "hapax.releaseSelector" $ | nindent 6 }}
  endpoints:
    - port: ops
      path: /metrics
      interval: {{ .interval }}
      authorization:
        credentials: {{ toJson $.Values.secrets.metricsToken }}
      {{- /* The alerts and the dashboard go by these two labels, and by namespace and pod. */}}
      relabelings:
        - {action: replace, targetLabel: job, replacement: {{ include "hapax.fullname" $ }}}
        - action: replace
          targetLabel: component
          sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]
{{- end }}{{ end }}
