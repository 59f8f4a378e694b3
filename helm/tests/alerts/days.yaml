# For promtool: the production profile's alerts that take days, in longer steps.
rule_files: [rules.json]
evaluation_interval: 15m
tests:
  - name: a job is overdue after two periods and an hour, unless collection is off or the store is idle
    interval: 15m
    input_series:
      - series: hapax_job_last_done_timestamp_seconds{kind="gc"}
        values: 0x300
      - series: hapax_job_last_done_timestamp_seconds{kind="scrub"}
        values: 0x300
      - series: hapax_job_last_done_timestamp_seconds{kind="lifecycle"}
        values: 0+900x300
      - series: hapax_job_last_done_timestamp_seconds{kind="checkpoint"}
        values: 0x300
      - series: hapax_logical_bytes{}
        values: 0+1x8 8x291
      - series: hapax_collection_on{}
        values: 1x201 0x98
    alert_rule_test:
      - {eval_time: 90m, alertname: HapaxJobOverdue}
      - eval_time: 2h
        alertname: HapaxJobOverdue
        exp_alerts:
          - exp_labels: {severity: warning, kind: checkpoint}
            exp_annotations: {summary: "No checkpoint job has finished for 2h 0m 0s."}
      - {eval_time: 49h, alertname: HapaxJobOverdue}
      - eval_time: 50h
        alertname: HapaxJobOverdue
        exp_alerts:
          - exp_labels: {severity: warning, kind: gc}
            exp_annotations: {summary: "No gc job has finished for 2d 2h 0m 0s."}
      - {eval_time: 51h, alertname: HapaxJobOverdue}
      - {eval_time: 74h, alertname: HapaxCollectionOff}
      - eval_time: 75h
        alertname: HapaxCollectionOff
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Collection has been off for a day, so no space is freed."}
