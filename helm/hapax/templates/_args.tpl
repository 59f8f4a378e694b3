{{/* A service's command line, one argument to a line. No secret is on it: only the files that hold them. */}}
{{- define "hapax.args" -}}
{{- $values := .root.Values -}}
{{- $own := get $values .service -}}
{{- $traits := include "hapax.traits" . | fromYaml -}}
--node=$(POD_NAME)
--host=0.0.0.0
--ops-port={{ $traits.ports.ops }}
--log-level={{ $values.log.level }}
--log-format={{ $values.log.format }}
{{- range $flag, $_ := include "hapax.secretFiles" . | fromYaml }}
--{{ $flag }}=/etc/hapax/secrets/{{ $flag | trimSuffix "-file" }}
{{- end }}
{{- if include "hapax.internalTlsSecret" .root }}
--internal-tls=/etc/hapax/internal-tls
{{- end }}

{{- if $traits.state }}
--port={{ $traits.ports.internal }}
--state=/var/lib/hapax/state
{{- end }}

{{- range $traits.calls }}
{{- $peer := dict "root" $.root "service" . }}
--{{ eq . $.service | ternary "peers" . }}={{ include "hapax.name" $peer }}.{{ $.root.Release.Namespace }}.svc:{{ (include "hapax.traits" $peer | fromYaml).ports.internal }}
{{- end }}

{{- if $traits.kafka }}{{ with $values.kafka }}
--kafka={{ join "," .bootstrap }}
--kafka-security={{ .security }}
{{- if hasPrefix "SASL" .security }}
--kafka-mechanism={{ .mechanism }}
--kafka-user={{ .user }}
{{- end }}
{{- if .allowUnsafe }}
--kafka-allow-unsafe
{{- end }}
{{- end }}{{ end }}

{{- if $traits.bucket }}{{ with $values.bucket }}
--blob-bucket={{ .name }}
--blob-region={{ .region }}
{{- with .prefix }}
--blob-prefix={{ . }}
{{- end }}
{{- with .endpoint }}
--blob-endpoint={{ . }}
{{- end }}
{{- end }}{{ end }}

{{- if $traits.enclave }}
--enclave={{ $values.enclave.mode }}
{{- if hasPrefix "gramine" $values.enclave.mode }}
--enclave-image=/opt/hapax/enclave
{{- end }}
{{- if and (eq $values.enclave.mode "gramine-sgx") $values.sgx.pccs }}
--pccs={{ $values.sgx.pccs }}
{{- end }}
{{- end }}

{{- if hasKey $own "standbys" }}
--standbys={{ int $own.standbys }}
{{- end }}

{{- if eq .service "dedup" }}
--top-k={{ int $own.topK }}
--table-memory={{ $own.tableMemory }}
--gc-memory={{ $own.gcMemory }}
{{- end }}

{{- if eq .service "ingest" }}
--port={{ $traits.ports.rest }}
--s3-port={{ $traits.ports.s3 }}
--shards={{ int $values.kafka.shards }}
--catalog-partitions={{ int $values.kafka.catalogPartitions }}
--kafka-replicas={{ int $values.kafka.replicas }}
--drain-delay={{ $own.drainDelay }}
--drain-timeout={{ $own.drainTimeout }}
--audit={{ $own.audit }}
{{- range $name, $value := $values.jobs }}
--{{ kebabcase $name }}={{ $value }}
{{- end }}
{{- range $name, $value := $own.oidc }}{{ if $value }}
--oidc-{{ kebabcase $name }}={{ $value }}
{{- end }}{{ end }}
{{- range append $own.s3Domains (ternary $values.ingress.s3Host "" $values.ingress.enabled) | compact | uniq }}
--s3-domain={{ . }}
{{- end }}
{{- if $own.tls.secretName }}
--tls=/etc/hapax/tls
{{- end }}
{{- if not $own.directContainers }}
--no-direct-containers
{{- end }}
{{- end }}
{{- end }}
