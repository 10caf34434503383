#!/bin/busybox sh
# Makes the least of a system in which systemd can boot, and has it run scenario.sh.
/bin/busybox --install -s /bin
export PATH=/bin
mkdir -p /proc /sys /dev /run /root /tmp /var/lib /var/tmp /etc/mesosctl
chmod 1777 /tmp /var/tmp
chmod 755 /
ln -s /bin/env /usr/bin/env
ln -s /mesosctl/bin/run.js /usr/bin/mesosctl
echo ID=test > /etc/os-release
echo 0123456789abcdef0123456789abcdef > /etc/machine-id
echo localhost > /etc/hostname
echo 127.0.0.1 localhost > /etc/hosts
printf '%s\n' root:x:0:0::/root:/bin/sh mesosctl:x:999:999::/var/lib/mesosctl-master:/bin/sh > /etc/passwd
printf '%s\n' root:x:0: mesosctl:x:999: > /etc/group

cd /etc/systemd/system || exit
for target in sysinit basic; do echo '[Unit]' > $target.target; done
printf '%s\n' '[Unit]' 'Wants=systemd-journald.service scenario.service' > default.target
printf '%s\n' '[Service]' 'Environment=PATH=/usr/bin:/bin' 'ExecStart=/bin/sh -c "sh /scenario.sh > /dev/console 2>&1"' > scenario.service
exec /lib/systemd/systemd
