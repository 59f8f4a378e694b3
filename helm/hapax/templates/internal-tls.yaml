{{- /* The authority's key is dropped, so this is the only certificate that the services accept. */ -}}
{{- $name := include "hapax.internalTlsSecret" . }}
{{- if and $name (not .Values.internalTls.secretName) }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "hapax.releaseLabels" . | nindent 4 }}
type: kubernetes.io/tls
{{- /* A rendering that cannot look it up then fails to apply, and does not cut running pods off. */}}
immutable: true
data:
  {{- with lookup "v1" "Secret" .Release.Namespace $name }}
  {{- toYaml .data | nindent 2 }}
  {{- else }}
  {{- /* Nothing would renew it, and its end would stop the cluster. */}}
  {{- $days := 36500 }}
  {{- $authority := genCA "hapax-internal-ca" $days }}
  {{- $pair := genSignedCert "hapax-internal" nil nil $days $authority }}
  ca.crt: {{ b64enc $authority.Cert }}
  tls.crt: {{ b64enc $pair.Cert }}
  tls.key: {{ b64enc $pair.Key }}
  {{- end }}
{{- end }}
