# For promtool: the production profile's alerts that fire within the hour.
rule_files: [rules.json]
evaluation_interval: 1m
tests:
  - name: one pod of two is a warning, and the last is an outage
    interval: 1m
    input_series:
      - series: hapax_ready{component="ingest",pod="i-0"}
        values: 1x30
      - series: hapax_ready{component="ingest",pod="i-1"}
        values: 0x30
      - series: up{component="ingest",pod="i-2"}
        values: 0x30
      - series: hapax_ready{component="dedup",pod="d-0"}
        values: 1x19 0x10
      - series: hapax_ready{component="catalog",pod="c-0"}
        values: 1x19 stale
      - series: hapax_ready{component="keymgr",pod="k-0"}
        values: 1x30
    alert_rule_test:
      - {eval_time: 14m, alertname: HapaxPodNotReady}
      - eval_time: 16m
        alertname: HapaxPodNotReady
        exp_alerts:
          - exp_labels: {severity: warning, component: ingest, pod: i-1}
            exp_annotations: {summary: "i-1 is not ready, or cannot be scraped."}
          - exp_labels: {severity: warning, component: ingest, pod: i-2}
            exp_annotations: {summary: "i-2 is not ready, or cannot be scraped."}
      - {eval_time: 22m, alertname: HapaxServiceDown}
      - eval_time: 24m
        alertname: HapaxServiceDown
        exp_alerts:
          - exp_labels: {severity: critical, component: dedup}
            exp_annotations: {summary: "No dedup pod is ready."}
          - exp_labels: {severity: critical, component: catalog}
            exp_annotations: {summary: "No catalog pod is ready."}

  - name: a short rebalance is quiet, and a partition that stays unowned is not
    interval: 1m
    input_series:
      - series: hapax_partitions{component="dedup",pod="d-0"}
        values: 4x50
      - series: hapax_partitions{component="dedup",pod="d-1"}
        values: 4x50
      - series: hapax_partitions_owned{component="dedup",pod="d-0"}
        values: 2x50
      - series: hapax_partitions_owned{component="dedup",pod="d-1"}
        values: 2 0 0 2x6 1x40
      - series: hapax_partitions_standby{component="dedup",pod="d-0"}
        values: 2x50
      - series: hapax_partitions_standby{component="dedup",pod="d-1"}
        values: 2x9 1x40
    alert_rule_test:
      - {eval_time: 2m, alertname: HapaxPartitionsUnowned}
      - {eval_time: 9m, alertname: HapaxPartitionsUnowned}
      - eval_time: 14m
        alertname: HapaxPartitionsUnowned
        exp_alerts:
          - exp_labels: {severity: critical, component: dedup}
            exp_annotations: {summary: "No pod serves 1 of dedup's partitions."}
      - {eval_time: 39m, alertname: HapaxStandbysMissing}
      - eval_time: 41m
        alertname: HapaxStandbysMissing
        exp_alerts:
          - exp_labels: {severity: warning, component: dedup}
            exp_annotations: {summary: "Some of dedup's partitions lack a standby."}

  - name: a burst of commands is quiet, and a backlog is not
    interval: 1m
    input_series:
      - series: hapax_command_lag{component="catalog",pod="c-0"}
        values: 5000x5 10x10
      - series: hapax_command_lag{component="catalog",pod="c-1"}
        values: 5000x15
    alert_rule_test:
      - {eval_time: 5m, alertname: HapaxFallingBehind}
      - eval_time: 12m
        alertname: HapaxFallingBehind
        exp_alerts:
          - exp_labels: {severity: warning, component: catalog, pod: c-1}
            exp_annotations: {summary: "c-1 is 5000 commands behind."}

  - name: the root key is on one replica, and then on none
    interval: 1m
    input_series:
      - series: hapax_keymgr_has_root{pod="k-0"}
        values: 1x14 0x15
      - series: hapax_keymgr_has_root{pod="k-1"}
        values: 0x30
    alert_rule_test:
      - {eval_time: 12m, alertname: HapaxRootKeyMissing}
      - eval_time: 12m
        alertname: HapaxRootKeyNotReplicated
        exp_alerts:
          - exp_labels: {severity: warning, pod: k-1}
            exp_annotations: {summary: "k-1 has not got the root key from its peers."}
      - {eval_time: 28m, alertname: HapaxRootKeyNotReplicated}
      - eval_time: 28m
        alertname: HapaxRootKeyMissing
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No keymgr pod has the root key."}

  - name: the bucket's refusals are answers, and its failures are not
    interval: 1m
    input_series:
      - series: hapax_blob_store_up{component="dedup",pod="d-0"}
        values: 1x19 0x20
      - series: hapax_blob_requests_seconds_count{outcome="ok"}
        values: 0+40x40
      - series: hapax_blob_requests_seconds_count{outcome="refused"}
        values: 0+40x40
      - series: hapax_blob_requests_seconds_count{outcome="failed"}
        values: 0x19 0+20x20
    alert_rule_test:
      - {eval_time: 19m, alertname: HapaxBucketErrors}
      - {eval_time: 21m, alertname: HapaxBucketUnreachable}
      - eval_time: 24m
        alertname: HapaxBucketUnreachable
        exp_alerts:
          - exp_labels: {severity: critical, component: dedup, pod: d-0}
            exp_annotations: {summary: "d-0 cannot reach the bucket."}
      - eval_time: 40m
        alertname: HapaxBucketErrors
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "20% of the requests to the bucket fail."}

  - name: only the server's own faults count
    interval: 1m
    input_series:
      - series: hapax_http_requests_seconds_count{status="404"}
        values: 0+90x40
      - series: hapax_http_requests_seconds_count{status="503"}
        values: 0x19 0+10x20
      - series: hapax_s3_requests_seconds_count{status="501"}
        values: 0+50x40
      - series: hapax_s3_requests_seconds_count{status="500"}
        values: 0x19 0+50x20
    alert_rule_test:
      - {eval_time: 19m, alertname: HapaxRequestsFailing}
      - eval_time: 40m
        alertname: HapaxRequestsFailing
        exp_alerts:
          - exp_labels: {severity: critical, api: REST}
            exp_annotations: {summary: "10% of REST requests fail."}
          - exp_labels: {severity: critical, api: S3}
            exp_annotations: {summary: "50% of S3 requests fail."}

  - name: a tenant at its own limit is no overload
    interval: 1m
    input_series:
      - series: hapax_tenant_requests_total{tenant="a",outcome="admitted"}
        values: 0+45x45
      - series: hapax_tenant_requests_total{tenant="a",outcome="rate"}
        values: 0+50x45
      - series: hapax_tenant_requests_total{tenant="b",outcome="overload"}
        values: 0x19 0+5x25
    alert_rule_test:
      - {eval_time: 19m, alertname: HapaxOverloaded}
      - eval_time: 45m
        alertname: HapaxOverloaded
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Ingest has no room for 5% of requests."}

  - name: damage is counted once, however many pods report it
    interval: 1m
    input_series:
      - series: hapax_damaged_segments{pod="i-0"}
        values: 0x9 3x10
      - series: hapax_damaged_segments{pod="i-1"}
        values: 0x9 3x10
    alert_rule_test:
      - {eval_time: 9m, alertname: HapaxDataDamaged}
      - eval_time: 16m
        alertname: HapaxDataDamaged
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "3 segments are damaged."}

  - name: a pod's first failed job counts like its second
    interval: 1m
    input_series:
      - series: hapax_jobs_total{kind="scrub",state="done"}
        values: 1+1x200
      - series: hapax_jobs_total{kind="gc",state="failed"}
        values: _x10 1x139 2x50
    alert_rule_test:
      - {eval_time: 9m, alertname: HapaxJobFailed}
      - eval_time: 11m
        alertname: HapaxJobFailed
        exp_alerts:
          - exp_labels: {severity: warning, kind: gc}
            exp_annotations: {summary: "A gc job has failed in the last hour."}
      - {eval_time: 80m, alertname: HapaxJobFailed}
      - eval_time: 155m
        alertname: HapaxJobFailed
        exp_alerts:
          - exp_labels: {severity: warning, kind: gc}
            exp_annotations: {summary: "A gc job has failed in the last hour."}
