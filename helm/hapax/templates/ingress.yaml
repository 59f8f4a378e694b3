{{- define "hapax.nginxAnnotations" -}}
nginx.ingress.kubernetes.io/proxy-body-size: "0"
{{- /* A buffer would also put plaintext on the controller's disk. */}}
nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
nginx.ingress.kubernetes.io/proxy-buffering: "off"
nginx.ingress.kubernetes.io/proxy-http-version: "1.1"
nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
nginx.ingress.kubernetes.io/proxy-send-timeout: "3600"
nginx.ingress.kubernetes.io/backend-protocol: {{ ternary "HTTP" "HTTPS" (empty .Values.ingest.tls.secretName) }}
{{- end }}

{{- with .Values.ingress }}{{ if .enabled }}
{{- $ports := dict }}
{{- with .restHost }}{{ $_ := set $ports . "rest" }}{{ end }}
{{- with .s3Host }}{{ $_ := set $ports . "s3" }}{{ $_ := set $ports (print "*." .) "s3" }}{{ end }}
{{- $nginx := ternary (include "hapax.nginxAnnotations" $ | fromYaml) dict .nginxAnnotations -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "hapax.fullname" $ }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "hapax.releaseLabels" $ | nindent 4 }}
  {{- with merge dict .annotations $nginx }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .tlsSecretName }}
  tls:
    - secretName: {{ quote . }}
      hosts: {{ keys $ports | sortAlpha | toJson }}
  {{- end }}
  rules:
    {{- range $host, $port := $ports }}
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: {{ include "hapax.fullname" $ }}, port: {name: {{ $port }}}}
    {{- end }}
{{- end }}{{ end }}
