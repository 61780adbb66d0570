groups:
  - name: dallah
    rules:
      - alert: DallahDown
        expr: up{job="dallah"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: An instance does not answer.
      - alert: DallahDatabaseDown
        expr: dallah_database_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The database does not answer.
      - alert: DallahErrors
        expr: rate(dallah_http_errors_total[5m]) > 0.02
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Requests keep failing. Read the log.
      - alert: DallahSlow
        expr: histogram_quantile(0.95, sum by (instance, le) (rate(dallah_http_request_duration_seconds_bucket[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One request in twenty takes over 0.5 s. See /admin/health/.
      - alert: DallahPoolFull
        expr: rate(dallah_pool_timeouts_total[5m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Requests get no database connection.
      - alert: DallahOutboxLate
        expr: max(dallah_outbox_age_seconds{queue="default"}) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Jobs are late. Is a worker running?
      - alert: DallahEventsLate
        expr: max(dallah_outbox_age_seconds{queue="events"}) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Events wait for the broker. Read the worker's log.
      - alert: DallahReplicaLag
        expr: dallah_replica_lag_seconds > 30 or dallah_replica_up == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A replica is behind, or does not answer.
      - alert: DallahPartPassedOver
        expr: dallah_breaker_open > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The shop is doing without a part.
      - alert: DallahThrottled
        expr: rate(dallah_cpu_throttled_periods_total[5m]) / rate(dallah_cpu_periods_total[5m]) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The CPU quota holds the shop back.
      - alert: DallahDiskFilling
        expr: dallah_disk_used_bytes / dallah_disk_size_bytes > 0.9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The data folder's disk is nearly full.
