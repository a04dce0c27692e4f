# Alert rules for Prometheus, over the metrics of Flink's Prometheus reporter. See docs/tuning.md.
groups:
  - name: scoped-ttl
    rules:
      - alert: StateTtlTooShort
        expr: >
          sum by (job_name, job_id, operator_name) (increase(flink_taskmanager_job_task_operator_stateTtl_returnedAfterExpiry[30m]))
          / sum by (job_name, job_id, operator_name) (increase(flink_taskmanager_job_task_operator_stateTtl_idleMsBeforeReuse_count[30m]))
          > 0.001
        labels:
          severity: warning
        annotations:
          summary: The retention of {{ $labels.operator_name }} in {{ $labels.job_name }} is too short.
          description: '{{ $value | humanizePercentage }} of the returns came for state that had expired. Run scoped-ttl advise.'

      - alert: StateTtlLostRetractions
        expr: >
          sum by (job_name, job_id, operator_name) (increase(flink_taskmanager_job_task_operator_stateTtl_lostRetractions[30m])) > 0
          and sum by (job_name, job_id, operator_name) (increase(flink_taskmanager_job_task_operator_stateTtl_returnedAfterExpiry[30m])) > 0
        labels:
          severity: warning
        annotations:
          summary: Retractions meet no state in {{ $labels.operator_name }} of {{ $labels.job_name }}.
          description: Rows that should have been taken back stay in the result. Run scoped-ttl advise.

      - alert: StateTtlClockStalled
        expr: max by (job_name, job_id, operator_name) (flink_taskmanager_job_task_operator_stateTtl_eventTimeStalled) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The watermark of {{ $labels.operator_name }} in {{ $labels.job_name }} stands while rows arrive.
          description: Nothing expires there. Look for a silent partition, and set table.exec.source.idle-timeout.

      - alert: StateTtlBadTimestamps
        expr: sum by (job_name, job_id, operator_name) (increase(flink_taskmanager_job_task_operator_stateTtl_badTimestamps[30m])) > 0
        labels:
          severity: info
        annotations:
          summary: '{{ $labels.operator_name }} in {{ $labels.job_name }} has met a time more than a day ahead.'
          description: No state was lost to it. If it has moved the watermark, the clock keeps the pace of the wall.
