{{- $ingest := dict "root" $ "service" "ingest" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "hapax.metadata" $ingest | nindent 2 }}
spec:
  {{- if not .Values.ingest.autoscaling.enabled }}
  replicas: {{ int .Values.ingest.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "hapax.selector" $ingest | nindent 6 }}
  template:
    {{- include "hapax.pod" $ingest | nindent 4 }}
