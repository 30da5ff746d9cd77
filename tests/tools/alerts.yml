# For promtool test rules: each alert fires on its fault, and not on the host "well".
rule_files: [../../contrib/monitoring/alerts.yml]
evaluation_interval: 5m
tests:
  - name: faults of the moment
    interval: 5m
    input_series:
      - {series: 'fathom_metrics_timestamp_seconds{instance="well"}', values: 0+300x12}
      - {series: 'fathom_metrics_timestamp_seconds{instance="ill"}', values: 0+0x12}
      - {series: 'fathom_planner_up{instance="well"}', values: 1 0 1+0x10}
      - {series: 'fathom_planner_up{instance="ill"}', values: 0+0x12}
      - {series: 'fathom_planner_up{instance="stock"}', values: 0+0x12}
      - {series: 'fathom_check_findings{instance="stock", topic="select", verdict="unused"}', values: 1+0x12}
      - {series: 'fathom_check_findings{instance="ill", topic="select", verdict="unused"}', values: 0+0x12}
      - {series: 'fathom_check_findings{instance="ill", topic="settings", verdict="broken"}', values: 1+0x12}
      - {series: 'fathom_check_findings{instance="well", topic="select", verdict="warning"}', values: 1+0x12}
      - {series: 'fathom_configured_mode{instance="well", mode="on"}', values: 1+0x12}
      - {series: 'fathom_planner_mode{instance="well", mode="on"}', values: 0 0 1+0x10}
      - {series: 'fathom_configured_mode{instance="ill", mode="on"}', values: 1+0x12}
      - {series: 'fathom_planner_mode{instance="ill", mode="on"}', values: 0+0x12}
      - {series: 'fathom_planner_locked_seconds{instance="well"}', values: 0.002+0x10 0.3 0.3}
      - {series: 'fathom_planner_locked_seconds{instance="ill"}', values: 0.3+0x12}
      - {series: 'fathom_node_suspect{instance="well", node="n1"}', values: 0+0x12}
      - {series: 'fathom_node_suspect{instance="ill", node="n2"}', values: 1+0x12}
      - {series: 'fathom_board_up{instance="well", node="n1", board="b"}', values: 1+0x12}
      - {series: 'fathom_board_up{instance="ill", node="n2", board="b"}', values: 0+0x12}
    promql_expr_test:
      - expr: sum by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples:
          - {labels: '{alertname="FathomMetricsStale", instance="ill"}', value: 1}
          - {labels: '{alertname="FathomPlannerDown", instance="ill"}', value: 1}
          - {labels: '{alertname="FathomBroken", instance="ill"}', value: 1}
          - {labels: '{alertname="FathomModeNotInForce", instance="ill"}', value: 1}
          - {labels: '{alertname="FathomPlannerHoldsLocks", instance="ill"}', value: 1}
          - {labels: '{alertname="FathomSlowNode", instance="ill"}', value: 1}
          - {labels: '{alertname="FathomBoardDown", instance="ill"}', value: 1}
    alert_rule_test:
      - alertname: FathomBroken
        eval_time: 1h
        exp_alerts:
          - exp_labels: {instance: ill, topic: settings, verdict: broken, severity: warning}
            exp_annotations: {summary: Something is broken under settings. Run sfathom check on ill.}

  - name: days of counters, which begin again each midnight, with no timestamp at all
    interval: 6h
    input_series:
      - {series: 'fathom_job_wait_seconds_count{instance="well"}', values: 0+100x3 0+100x3 0+100x3 0+100x3}
      - {series: 'fathom_job_wait_seconds_sum{instance="well"}', values: 0+9e5x3 0+9e5x3 0+9e5x3 0+9e5x3}
      - {series: 'fathom_job_wait_seconds_count{instance="ill"}', values: 0+100x3 0+100x3 0+100x3 0+100x3}
      - {series: 'fathom_job_wait_seconds_sum{instance="ill"}', values: 0+9e4x3 0+9e4x3 0+9e4x3 0+9e5x3}
      - {series: 'fathom_start_forecasts_total{instance="well", outcome="late"}', values: 0+10x15}
      - {series: 'fathom_start_forecasts_total{instance="well", outcome="within"}', values: 0+90x15}
      - {series: 'fathom_start_forecasts_total{instance="ill", outcome="late"}', values: 0+50x15}
      - {series: 'fathom_start_forecasts_total{instance="ill", outcome="within"}', values: 0+50x15}
      - {series: 'fathom_start_forecasts_total{instance="quiet", outcome="late"}', values: 0+1x15}
    promql_expr_test:
      - expr: sum by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 92h
        exp_samples:
          - {labels: '{alertname="FathomMetricsStale"}', value: 1}
          - {labels: '{alertname="FathomWaitsGrown", instance="ill"}', value: 1}
          - {labels: '{alertname="FathomStartsLate", instance="ill"}', value: 1}
