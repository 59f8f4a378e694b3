{{- $ingest := dict "root" $ "service" "ingest" -}}
{{- with .Values.ingest.autoscaling }}{{ if .enabled -}}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "hapax.metadata" $ingest | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "hapax.name" $ingest }}}
  minReplicas: {{ int .minReplicas }}
  maxReplicas: {{ int .maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ int .cpuPercent }}}
  behavior:
    {{- /* A new JVM spends its first minute compiling, which is not load. */}}
    scaleUp:
      stabilizationWindowSeconds: 60
    {{- /* Slowly: a pod that goes cuts off the transfers that outlast its drain. */}}
    scaleDown:
      stabilizationWindowSeconds: 600
      policies: [{type: Pods, value: 1, periodSeconds: 300}]
{{- end }}{{ end }}
