# shellcheck shell=bash
# A Slurm cluster in the current folder, for a process that has a network of its own.

# await SECONDS COMMAND...: until the command succeeds.
await() {
  local deadline=$((SECONDS + $1))
  shift
  until "$@"; do
    ((SECONDS < deadline)) || { echo "Gave up waiting for: $*" >&2 && return 1; }
    sleep 0.05
  done
}

both_workers_idle() {
  [[ $(sinfo --noheader --Node --states=idle 2>/dev/null | wc -l) == 2 ]]
}

# start_cluster USR: from Debian's packages, as unpacked there.
start_cluster() {
  local usr=$1 here=$PWD libraries worker
  libraries=$(dirname "$(find "$usr/lib" -type d -name slurm-wlm -print -quit)")
  export PATH=$usr/bin:$usr/sbin:$PATH SLURM_CONF=$here/slurm.conf
  export LD_LIBRARY_PATH=$libraries:$libraries/slurm-wlm

  # The resolver takes a machine whose only address is 127.0.0.1 for one without IPv4.
  ip link set lo up
  ip address add 127.0.0.2/8 dev lo
  hostname localhost

  mkdir state one two
  cat >slurm.conf <<END
ClusterName=kiln
SlurmUser=root
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
PluginDir=$libraries/slurm-wlm
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
MailProg=/bin/true
StateSaveLocation=$here/state
SlurmctldPidFile=$here/controller.pid
SlurmdSpoolDir=$here/%n
SlurmdPidFile=$here/%n.pid
SlurmdParameters=config_overrides
# Short timers, so that a lost worker's task starts again within a minute.
AuthInfo=socket=$here/munge.socket,cred_expire=10
SlurmdTimeout=10
SchedulerParameters=sched_interval=1,batch_sched_delay=0
NodeName=DEFAULT CPUs=1
NodeName=one NodeHostname=localhost NodeAddr=127.0.0.1 Port=17001
NodeName=two NodeHostname=localhost NodeAddr=127.0.0.1 Port=17002
PartitionName=art Nodes=ALL Default=YES State=UP
END
  mungekey --create --keyfile="$here/munge.key"
  munged --foreground --key-file="$here/munge.key" --socket="$here/munge.socket" \
    --pid-file="$here/munge.pid" --seed-file="$here/munge.seed" 2>munge.log &
  await 20 test -S munge.socket
  slurmctld-wlm -D 2>controller.log &
  for worker in one two; do
    slurmd-wlm -D -N "$worker" -d "$usr/sbin/slurmstepd-wlm" 2>"$worker.log" &
  done
  disown -a
  await 60 both_workers_idle
}
