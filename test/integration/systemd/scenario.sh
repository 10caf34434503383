# Sets a cluster up as docs/operations.md says, restarts it under a task, and reports what it saw as KEY=VALUE lines.
set -eux
trap 'journalctl --no-pager; poweroff -f' EXIT

await() {
  for _ in $(seq 300); do "$@" && return; sleep 2; done 2> /dev/null
  return 1
}
admin() { su mesosctl -c "mesosctl $*"; }
see() { echo "$1=$2" >> /tmp/report; }
main_pid() { systemctl show --value --property=MainPID "$1"; }
has_logged() { [ "$(journalctl --unit="$1" | grep -ci "$2")" -ge "$3" ]; }
memory_limit_of() { cat "/sys/fs/cgroup$(cut -d: -f3 "/proc/$1/cgroup")/memory.max"; }

echo MESOS_IP=127.0.0.1 > /etc/mesosctl/master.env
systemctl start mesosctl-master
await has_logged mesosctl-master 'cluster token' 1
see master_user "$(stat -c %U "/proc/$(main_pid mesosctl-master)")"

echo "MESOS_JOIN=$(admin cluster token)" > /etc/mesosctl/agent.env
echo 'MESOS_RESOURCES=cpus:2;mem:512;disk:64' >> /etc/mesosctl/agent.env
systemctl start mesosctl-agent
await has_logged 'mesosctl-agent*' 'registered with master' 1
id=$(admin "task submit --mem 64 -- sh -c 'echo \$\$ > /tmp/pid; exec sleep 9999'")
await test -s /tmp/pid
pid=$(cat /tmp/pid)

systemctl restart mesosctl-agent
await has_logged 'mesosctl-agent*' 'registered with master' 2
see limit_after_restart "$(memory_limit_of "$pid")"

kill -KILL "$(main_pid mesosctl-agent)"
await has_logged 'mesosctl-agent*' 'registered with master' 3
see limit_after_crash "$(memory_limit_of "$pid")"
see task "$(admin task show --json "$id")"
see hog "$(admin run --mem 64 -- dd if=/dev/zero of=/dev/null bs=200M count=1 2>&1 | tr -d '\n')"

systemctl kill --signal=USR1 --kill-who=main mesosctl-agent
await test ! -e "/proc/$pid"
await sh -c '! systemctl list-units --no-legend "mesosctl-agent*" | grep .'
see agent_result "$(systemctl show --value --property=Result mesosctl-agent)"
systemctl stop mesosctl-master
see master_result "$(systemctl show --value --property=Result mesosctl-master)"
cat /tmp/report > /dev/ttyS1
