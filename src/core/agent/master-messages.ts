// Which of the master's messages goes to which module. The link itself handles admission and pings.
import type { AgentParts } from './parts.js';

export function listenToMaster(
  { master, intake, orders, updates, operations, drain }: AgentParts,
  onShutdown: (message: string | undefined) => void,
): void {
  master.on('mesos.internal.RunTaskMessage', (message) => intake.run(message));
  master.on('mesos.internal.RunTaskGroupMessage', (message) => intake.runGroup(message));
  master.on('mesos.internal.KillTaskMessage', (message) => orders.kill(message));
  master.on('mesos.internal.ReconcileTasksMessage', (message) => orders.reconcile(message));
  master.on('mesos.internal.UpdateFrameworkMessage', (message) => orders.updateFramework(message));
  master.on('mesos.internal.ShutdownExecutorMessage', (message) => orders.shutDownExecutor(message));
  master.on('mesos.internal.ShutdownFrameworkMessage', ({ framework_id }) =>
    orders.shutDownFramework(framework_id.value),
  );
  master.on('mesos.internal.StatusUpdateAcknowledgementMessage', ({ framework_id, task_id, uuid }) =>
    updates.acknowledge(framework_id.value, task_id.value, uuid),
  );
  master.on('mesos.internal.ApplyOperationMessage', (message) => operations.apply(message));
  master.on('mesos.internal.CheckpointResourcesMessage', (message) => operations.replace(message));
  master.on('mesos.internal.ReconcileOperationsMessage', (message) => operations.reconcile(message));
  master.on('mesos.internal.AcknowledgeOperationStatusMessage', (message) => operations.acknowledge(message));
  master.on('mesos.internal.DrainSlaveMessage', ({ config }) => drain.start(config));
  master.on('mesos.internal.ShutdownMessage', ({ message }) => onShutdown(message));
}
