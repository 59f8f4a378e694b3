{{/* What each service listens on and needs. Flags, mounts and network policies all follow from this. */}}
{{- define "hapax.services" -}}
ingest: {ports: {rest: 8080, s3: 9000, ops: 9101}, kafka: true, bucket: true, enclave: true, calls: [dedup, catalog, keymgr]}
dedup: {ports: {internal: 7102, ops: 9102}, kafka: true, bucket: true, enclave: true, state: true, calls: [keymgr]}
catalog: {ports: {internal: 7103, ops: 9103}, kafka: true, state: true, calls: []}
keymgr: {ports: {internal: 7104, ops: 9104}, bucket: true, enclave: true, state: true, calls: [keymgr]}
{{- end }}

{{- define "hapax.traits" -}}
{{ get (include "hapax.services" . | fromYaml) .service | toYaml }}
{{- end }}

{{/* The seconds in a duration such as 90s or 2d. */}}
{{- define "hapax.seconds" -}}
{{- $units := dict "s" 1 "m" 60 "h" 3600 "d" 86400 "" 0 -}}
{{- mul (regexFind "^[0-9]+" . | atoi) (get $units (regexFind "[smhd]$" .)) -}}
{{- end }}
