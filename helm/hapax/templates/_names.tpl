{{/*
Templates about one service take (dict "root" $ "service" NAME).
*/}}

{{/* Short enough that a StatefulSet's name, with its revision's hash, still fits in a label. */}}
{{- define "hapax.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-hapax" .Release.Name) (contains "hapax" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 44 | trimSuffix "-" -}}
{{- end }}

{{- define "hapax.name" -}}
{{ include "hapax.fullname" .root }}-{{ .service }}
{{- end }}

{{- define "hapax.releaseSelector" -}}
app.kubernetes.io/name: hapax
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "hapax.selector" -}}
{{ include "hapax.releaseSelector" .root }}
app.kubernetes.io/component: {{ .service }}
{{- end }}

{{- define "hapax.releaseLabels" -}}
{{ include "hapax.releaseSelector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "hapax.labels" -}}
{{ include "hapax.releaseLabels" .root }}
app.kubernetes.io/component: {{ .service }}
{{- end }}

{{- define "hapax.metadata" -}}
name: {{ include "hapax.name" . }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- include "hapax.labels" . | nindent 2 }}
{{- end }}

{{- define "hapax.image" -}}
{{- $image := .root.Values.image -}}
{{- with $image.registry }}{{ . }}/{{ end }}hapax-{{ .service }}:{{ $image.tag | default .root.Chart.AppVersion }}
{{- with get $image.digests .service }}@{{ . }}{{ end -}}
{{- end }}
