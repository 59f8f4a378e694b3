{{/* docs/operating/monitoring.md says what to do about each. The enum of monitoring.alerts.disabled lists them too. */}}
{{- define "hapax.alerts" -}}
{{- $ours := printf "namespace=%q,job=%q" .Release.Namespace (include "hapax.fullname" .) -}}
{{- /* For Prometheus to fill in, not Helm. */ -}}
{{- $pod := "{{ $labels.pod }}" -}}
{{- $component := "{{ $labels.component }}" -}}
{{- $percent := "{{ $value | humanizePercentage }}" -}}
rules:
  {{- range $service, $_ := include "hapax.services" . | fromYaml }}
  - alert: HapaxServiceDown
    expr: absent(hapax_ready{ {{- $ours }},component="{{ $service }}"} == 1)
    for: 3m
    labels: {severity: critical, component: {{ $service }}}
    annotations: {summary: "No {{ $service }} pod is ready."}
  {{- end }}

  - alert: HapaxPodNotReady
    expr: max by (component, pod) (up{ {{- $ours }}} == 0 or hapax_ready{ {{- $ours }}} == 0)
    for: 15m
    labels: {severity: warning}
    annotations: {summary: "{{ $pod }} is not ready, or cannot be scraped."}

  - alert: HapaxPartitionsUnowned
    expr: >-
      max by (component) (hapax_partitions{ {{- $ours }}})
      - sum by (component) (hapax_partitions_owned{ {{- $ours }}}) > 0
    for: 3m
    labels: {severity: critical}
    annotations: {summary: "No pod serves {{ "{{ $value }}" }} of {{ $component }}'s partitions."}

  {{- range $service := list "dedup" "catalog" }}
  {{- $own := get $.Values $service }}
  {{- with min $own.standbys (sub $own.replicas 1) }}
  - alert: HapaxStandbysMissing
    expr: >-
      sum(hapax_partitions_standby{ {{- $ours }},component="{{ $service }}"})
      < {{ . }} * max(hapax_partitions{ {{- $ours }},component="{{ $service }}"})
    for: 30m
    labels: {severity: warning, component: {{ $service }}}
    annotations: {summary: "Some of {{ $service }}'s partitions lack a standby."}
  {{- end }}
  {{- end }}

  - alert: HapaxFallingBehind
    expr: max by (component, pod) (hapax_command_lag{ {{- $ours }}}) > 1000
    for: 10m
    labels: {severity: warning}
    annotations: {summary: "{{ $pod }} is {{ "{{ $value }}" }} commands behind."}

  - alert: HapaxRootKeyMissing
    expr: max(hapax_keymgr_has_root{ {{- $ours }}}) == 0
    for: 5m
    labels: {severity: critical}
    annotations: {summary: "No keymgr pod has the root key."}

  - alert: HapaxRootKeyNotReplicated
    expr: >-
      max by (pod) (hapax_keymgr_has_root{ {{- $ours }}}) == 0
      and on () max(hapax_keymgr_has_root{ {{- $ours }}}) == 1
    for: 10m
    labels: {severity: warning}
    annotations: {summary: "{{ $pod }} has not got the root key from its peers."}

  - alert: HapaxBucketUnreachable
    expr: max by (component, pod) (hapax_blob_store_up{ {{- $ours }}}) == 0
    for: 3m
    labels: {severity: critical}
    annotations: {summary: "{{ $pod }} cannot reach the bucket."}

  - alert: HapaxBucketErrors
    expr: >-
      sum(rate(hapax_blob_requests_seconds_count{ {{- $ours }},outcome="failed"}[5m]))
      / sum(rate(hapax_blob_requests_seconds_count{ {{- $ours }}}[5m])) > 0.05
    for: 10m
    labels: {severity: warning}
    annotations: {summary: "{{ $percent }} of the requests to the bucket fail."}

  {{- range $api, $timer := dict "REST" "hapax_http_requests_seconds_count" "S3" "hapax_s3_requests_seconds_count" }}
  {{- /* 501 is the answer to a client that asks for what Hapax does not do. */}}
  - alert: HapaxRequestsFailing
    expr: >-
      sum(rate({{ $timer }}{ {{- $ours }},status=~"5..",status!="501"}[5m]))
      / sum(rate({{ $timer }}{ {{- $ours }}}[5m])) > 0.05
    for: 10m
    labels: {severity: critical, api: {{ $api }}}
    annotations: {summary: "{{ $percent }} of {{ $api }} requests fail."}
  {{- end }}

  - alert: HapaxOverloaded
    expr: >-
      sum(rate(hapax_tenant_requests_total{ {{- $ours }},outcome="overload"}[5m]))
      / sum(rate(hapax_tenant_requests_total{ {{- $ours }}}[5m])) > 0.01
    for: 15m
    labels: {severity: warning}
    annotations: {summary: "Ingest has no room for {{ $percent }} of requests."}

  - alert: HapaxDataDamaged
    expr: max(hapax_damaged_segments{ {{- $ours }}}) > 0
    for: 5m
    labels: {severity: critical}
    annotations: {summary: "{{ "{{ $value }}" }} segments are damaged."}

  {{- /* The counter is born at 1, which increase() does not see. */}}
  - alert: HapaxJobFailed
    expr: >-
      count by (kind) (
      increase(hapax_jobs_total{ {{- $ours }},state="failed"}[1h]) > 0
      or (hapax_jobs_total{ {{- $ours }},state="failed"}
      unless last_over_time(hapax_jobs_total{ {{- $ours }},state="failed"}[1h] offset 1h)))
    labels: {severity: warning}
    annotations: {summary: "A {{ "{{ $labels.kind }}" }} job has failed in the last hour."}

  {{- range $kind := list "gc" "scrub" "lifecycle" "checkpoint" }}
  {{- with get $.Values.jobs (print $kind "Every") | include "hapax.seconds" | int64 }}
  - alert: HapaxJobOverdue
    expr: >-
      time() - max(hapax_job_last_done_timestamp_seconds{ {{- $ours }},kind="{{ $kind }}"}) > {{ add (mul 2 .) 3600 }}
      {{- if has $kind (list "gc" "lifecycle") }}
      and on () min(hapax_collection_on{ {{- $ours }}}) == 1
      {{- else if eq $kind "checkpoint" }}
      {{- /* An idle catalog gets none, so one is owed only for a change that is a period old. */}}
      and on () max(changes(hapax_logical_bytes{ {{- $ours }}}[{{ add . 1800 }}s] offset {{ add . 1800 }}s)) > 0
      {{- end }}
    for: 15m
    labels: {severity: warning, kind: {{ $kind }}}
    annotations: {summary: "No {{ $kind }} job has finished for {{ "{{ $value | humanizeDuration }}" }}."}
  {{- end }}
  {{- end }}

  - alert: HapaxCollectionOff
    expr: max(hapax_collection_on{ {{- $ours }}}) == 0
    for: 1d
    labels: {severity: warning}
    annotations: {summary: "Collection has been off for a day, so no space is freed."}
{{- end }}
