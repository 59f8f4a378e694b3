{{- range $service, $_ := include "hapax.services" . | fromYaml }}
{{- $this := dict "root" $ "service" $service }}
{{- $own := get $.Values $service }}
{{- if and $.Values.disruptionBudgets (or (dig "autoscaling" "enabled" false $own) (gt (int $own.replicas) 1)) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "hapax.metadata" $this | nindent 2 }}
spec:
  maxUnavailable: 1
  {{- /* An unready keymgr may still hold the last copy of the root key. */}}
  unhealthyPodEvictionPolicy: {{ eq $service "keymgr" | ternary "IfHealthyBudget" "AlwaysAllow" }}
  selector:
    matchLabels:
      {{- include "hapax.selector" $this | nindent 6 }}
{{- end }}
{{- end }}
