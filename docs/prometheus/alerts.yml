# Alerts for one cluster, whose masters and agents are all scraped by a job called "mesos".
groups:
  - name: mesosctl
    rules:
      - alert: MesosDaemonDown
        expr: up{job="mesos"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} cannot be scraped'
          description: 'Read its log. An agent that is down keeps its tasks only for --recovery_timeout.'

      - alert: MesosNoLeader
        expr: absent(mesos_master_elected{job="mesos"} == 1)
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: 'No master leads'
          description: 'Tasks run on, but none is launched or replaced. Check the masters, and ZooKeeper if there is one.'

      - alert: MesosAgentsDisconnected
        expr: mesos_master_agents{job="mesos", state="disconnected"} > 0
        for: 3m
        labels: { severity: warning }
        annotations:
          summary: 'Agents that have disconnected and not returned: {{ $value }}'
          description: "'mesosctl agent list' shows which."

      # The gauge of unreachable agents would go on firing for a machine that was thrown away.
      - alert: MesosAgentsUnreachable
        expr: increase(mesos_master_agent_removals_by_reason_total{job="mesos", reason="unhealthy"}[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: 'The master has given up on an agent'
          description: "Its tasks are lost or unreachable. 'mesosctl task list --all' shows them."

      - alert: MesosAgentNotRegistered
        expr: mesos_agent_registered{job="mesos"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'No master has admitted the agent at {{ $labels.instance }}'
          description: "Give its log to 'mesosctl diagnose'."

      - alert: MesosClusterNearlyFull
        expr: mesos_master_resources_used_ratio{job="mesos"} > 0.9
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "Tasks hold {{ $value | humanizePercentage }} of the cluster's {{ $labels.resource }}"
          description: 'There may be no room to replace the tasks of a machine that fails.'

      - alert: MesosTasksFailing
        expr: |
          sum(increase(mesos_master_tasks_ended_total{job="mesos", state=~"failed|error|lost|dropped|gone"}[15m]))
            > 5 + 0.25 * sum(increase(mesos_master_tasks_ended_total{job="mesos", state="finished"}[15m]))
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'Many tasks are failing'
          description: "'mesosctl top' shows the latest failures, with their reasons."

      - alert: MesosInstancesWaiting
        expr: mesos_scheduler_instances_waiting{job="mesos"} > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'Instances of services that no offer fits: {{ $value }}'
          description: "'mesosctl diagnose' says what they are waiting for."

      - alert: MesosDeploymentFailed
        expr: increase(mesos_scheduler_deployments_failed_total{job="mesos"}[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: 'A deployment has failed'
          description: "'mesosctl app list' shows which, and 'mesosctl diagnose --app ID' why."

      - alert: MesosStoreBehind
        expr: mesos_registrar_queued_operations{job="mesos"} > 100
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: 'The master at {{ $labels.instance }} cannot store changes as fast as they come'
          description: 'Check its disk, or ZooKeeper if there is one.'
