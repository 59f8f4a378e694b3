{{- $protocol := ternary "http" "https" (empty .Values.ingest.tls.secretName) -}}
{{- with .Values.ingest.service -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "hapax.fullname" $ }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "hapax.releaseLabels" $ | nindent 4 }}
  {{- with .annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .type }}
  selector:
    {{- include "hapax.selector" (dict "root" $ "service" "ingest") | nindent 4 }}
  ports:
    - {name: rest, port: {{ int .restPort }}, targetPort: rest, appProtocol: {{ $protocol }}}
    - {name: s3, port: {{ int .s3Port }}, targetPort: s3, appProtocol: {{ $protocol }}}
{{- end }}
