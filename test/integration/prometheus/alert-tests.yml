# For `promtool test rules`: each alert is quiet at one time, and fires at another.
rule_files: [../../../docs/prometheus/alerts.yml]

tests:
  - interval: 1m
    input_series:
      - series: 'up{job="mesos", instance="node1:5051"}'
        values: 1 0x10
      - series: 'up{job="mesos", instance="node2:5051"}'
        values: 1x11
    alert_rule_test:
      - { alertname: MesosDaemonDown, eval_time: 5m, exp_alerts: [] }
    promql_expr_test:
      - expr: count(ALERTS{alertname="MesosDaemonDown", alertstate="firing"})
        eval_time: 6m
        exp_samples: [{ value: 1 }]

  - interval: 1m
    input_series:
      - series: 'mesos_master_elected{job="mesos", instance="m1:5050"}'
        values: 1x5 0x5
      - series: 'mesos_master_elected{job="mesos", instance="m2:5050"}'
        values: 0x11
    alert_rule_test:
      - { alertname: MesosNoLeader, eval_time: 5m, exp_alerts: [] }
    promql_expr_test:
      - expr: count(ALERTS{alertname="MesosNoLeader", alertstate="firing"})
        eval_time: 7m
        exp_samples: [{ value: 1 }]

  - interval: 1m
    input_series:
      - series: 'mesos_master_agents{job="mesos", state="disconnected"}'
        values: 0 2x10
    alert_rule_test:
      - { alertname: MesosAgentsDisconnected, eval_time: 3m, exp_alerts: [] }
    promql_expr_test:
      - expr: count(ALERTS{alertname="MesosAgentsDisconnected", alertstate="firing"})
        eval_time: 4m
        exp_samples: [{ value: 1 }]

  - interval: 1m
    input_series:
      - series: 'mesos_master_agent_removals_by_reason_total{job="mesos", reason="unhealthy"}'
        values: 3x5 4x30
    alert_rule_test:
      - { alertname: MesosAgentsUnreachable, eval_time: 30m, exp_alerts: [] }
    promql_expr_test:
      - expr: count(ALERTS{alertname="MesosAgentsUnreachable", alertstate="firing"})
        eval_time: 7m
        exp_samples: [{ value: 1 }]

  - interval: 1m
    input_series:
      - series: 'mesos_agent_registered{job="mesos"}'
        values: 1 0x10
    alert_rule_test:
      - { alertname: MesosAgentNotRegistered, eval_time: 5m, exp_alerts: [] }
    promql_expr_test:
      - expr: count(ALERTS{alertname="MesosAgentNotRegistered", alertstate="firing"})
        eval_time: 6m
        exp_samples: [{ value: 1 }]

  - interval: 1m
    input_series:
      - series: 'mesos_master_resources_used_ratio{job="mesos", resource="mem"}'
        values: 0.95x40
      - series: 'mesos_master_resources_used_ratio{job="mesos", resource="cpus"}'
        values: 0.9x40
    alert_rule_test:
      - { alertname: MesosClusterNearlyFull, eval_time: 29m, exp_alerts: [] }
    promql_expr_test:
      - expr: count(ALERTS{alertname="MesosClusterNearlyFull", alertstate="firing"})
        eval_time: 30m
        exp_samples: [{ value: 1 }]

  - interval: 1m
    input_series:
      - series: 'mesos_master_tasks_ended_total{job="mesos", state="failed"}'
        values: 0+2x20 50+10x20
      - series: 'mesos_master_tasks_ended_total{job="mesos", state="finished"}'
        values: 0+20x41
    alert_rule_test:
      - { alertname: MesosTasksFailing, eval_time: 20m, exp_alerts: [] }
    promql_expr_test:
      - expr: count(ALERTS{alertname="MesosTasksFailing", alertstate="firing"})
        eval_time: 40m
        exp_samples: [{ value: 1 }]

  - interval: 1m
    input_series:
      - series: 'mesos_scheduler_instances_waiting{job="mesos"}'
        values: 0 3x15
    alert_rule_test:
      - { alertname: MesosInstancesWaiting, eval_time: 10m, exp_alerts: [] }
    promql_expr_test:
      - expr: count(ALERTS{alertname="MesosInstancesWaiting", alertstate="firing"})
        eval_time: 11m
        exp_samples: [{ value: 1 }]

  - interval: 1m
    input_series:
      - series: 'mesos_scheduler_deployments_failed_total{job="mesos"}'
        values: 0x5 1x30
    alert_rule_test:
      - { alertname: MesosDeploymentFailed, eval_time: 30m, exp_alerts: [] }
    promql_expr_test:
      - expr: count(ALERTS{alertname="MesosDeploymentFailed", alertstate="firing"})
        eval_time: 7m
        exp_samples: [{ value: 1 }]

  - interval: 1m
    input_series:
      - series: 'mesos_registrar_queued_operations{job="mesos"}'
        values: 0 500x10
    alert_rule_test:
      - { alertname: MesosStoreBehind, eval_time: 5m, exp_alerts: [] }
    promql_expr_test:
      - expr: count(ALERTS{alertname="MesosStoreBehind", alertstate="firing"})
        eval_time: 6m
        exp_samples: [{ value: 1 }]
