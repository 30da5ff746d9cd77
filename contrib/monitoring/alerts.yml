# Prometheus alerts on what sfathom metrics prints. Name this file under rule_files.
groups:
  - name: fathom
    rules:
      - alert: FathomMetricsStale
        expr: time() - fathom_metrics_timestamp_seconds > 900 or absent(fathom_metrics_timestamp_seconds)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: sfathom metrics has not run lately, so no other alert of Fathom's can be trusted.

      - alert: FathomPlannerDown
        expr: >
          fathom_planner_up == 0
          unless ignoring (topic, verdict) fathom_check_findings{topic="select", verdict="unused"} > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The planner has a problem or is not heard from. Run sfathom check on {{ $labels.instance }}.

      - alert: FathomBroken
        expr: fathom_check_findings{verdict="broken"} > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Something is broken under {{ $labels.topic }}. Run sfathom check on {{ $labels.instance }}.

      - alert: FathomModeNotInForce
        expr: fathom_configured_mode == 1 and fathom_planner_mode == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: slurm.conf gives mode {{ $labels.mode }}, and slurmctld has another. Run scontrol reconfigure.

      - alert: FathomPlannerHoldsLocks
        expr: fathom_planner_locked_seconds > 0.1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Each pass of the planner holds slurmctld's locks for over 0.1 s.

      # By the mean, and of enough jobs that no single one decides it.
      - alert: FathomWaitsGrown
        expr: >
          increase(fathom_job_wait_seconds_sum[1d]) / (increase(fathom_job_wait_seconds_count[1d]) >= 100)
          > 3600 + 3 * increase(fathom_job_wait_seconds_sum[1w] offset 1d)
          / increase(fathom_job_wait_seconds_count[1w] offset 1d)
        for: 1h
        labels: {severity: info}
        annotations:
          summary: >-
            Jobs in {{ $labels.partition }} wait over three times as long as in the week before.
            sfathom replay tells whether they would on stock Slurm.

      - alert: FathomStartsLate
        expr: >
          increase(fathom_start_forecasts_total{outcome="late"}[1d])
          > ignoring (outcome) 0.4 * (sum without (outcome) (increase(fathom_start_forecasts_total[1d])) >= 100)
        for: 1h
        labels: {severity: info}
        annotations:
          summary: Over 40% of jobs start later than the range that their users were given.

      - alert: FathomSlowNode
        expr: fathom_node_suspect == 1
        for: 10m
        labels: {severity: info}
        annotations:
          summary: The jobs of several users ran slowly on {{ $labels.node }}. See sfathom nodes.

      - alert: FathomBoardDown
        expr: fathom_board_up == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The board {{ $labels.board }} of {{ $labels.node }} has a fault or is silent. See sfathom boards.
