#!/usr/bin/env bash
# A real one-node Slurm on loopback, for tests. It needs root, and Debian's packages
# slurmctld, slurmd, slurm-client and munge.
#
#   eval "$(scripts/start_slurm.sh DIR)"    start it, with its state in DIR
#   scripts/start_slurm.sh --stop DIR       cancel its jobs and stop it
#
# SLURM_PORT (16817, and the next) and MAX_ARRAY_SIZE (3, so that tests must split arrays) can be set.
set -euo pipefail

action=start
[[ ${1:-} == --stop ]] && action=stop && shift
[[ $# == 1 && $1 != -* ]] || { echo "usage: $0 [--stop] DIR" >&2; exit 2; }
mkdir -p "$1"
dir=$(cd "$1" && pwd)
export SLURM_CONF=$dir/slurm.conf PATH=$PATH:/usr/sbin
# These would hide jobs, or send the commands to another cluster.
unset SLURM_CLUSTERS "${!SQUEUE_@}" "${!SCANCEL_@}" "${!SINFO_@}"

# A stale file may name a process that is someone else's by now.
running() {
    local pid
    pid=$(cat "$dir/$1.pid" 2>/dev/null) || return 1
    [[ $pid && $(ps -o stat=,comm= -p "$pid") =~ ^[^Z].*\ $1$ ]]
}

wait_until() {
    for _ in {1..150}; do "$@" && return; sleep 0.2; done
    return 1
}
stopped() { ! running "$1"; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }
node_is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }

stop() {
    if running slurmctld && running slurmd && running munged; then
        scancel --partition=main && wait_until queue_is_empty || true
    fi
    for daemon in slurmd slurmctld munged; do
        if running $daemon; then
            kill "$(<"$dir/$daemon.pid")"
            wait_until stopped $daemon
        fi
    done
}

launch() {
    setsid "$@" </dev/null >"$dir/$1.log" 2>&1 &
}

start() {
    for program in munged slurmctld slurmd sinfo; do
        command -v $program >/dev/null || { echo "$program is not installed." >&2; exit 1; }
    done
    local host port=${SLURM_PORT:-16817}
    host=$(hostname -s)
    mkdir -p "$dir/state" "$dir/spool"
    (umask 077 && head -c 1024 /dev/urandom >"$dir/munge.key")
    cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
SlurmdUser=root
AuthInfo=socket=$dir/munge.sock
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MaxArraySize=${MAX_ARRAY_SIZE:-3}
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
PartitionName=main Nodes=ALL Default=YES State=UP
CONF
    launch munged -F --force --socket="$dir/munge.sock" --key-file="$dir/munge.key" \
        --pid-file="$dir/munged.pid" --seed-file="$dir/munge.seed"
    wait_until test -S "$dir/munge.sock"
    launch slurmctld -D -c
    launch slurmd -D
    if ! wait_until node_is_idle; then
        tail -n 5 "$dir"/*.log >&2
        stop
        echo "Slurm did not start. Its logs are in $dir." >&2
        exit 1
    fi
    printf 'export SLURM_CONF=%q\n' "$SLURM_CONF"
}

stop
[[ $action == stop ]] || start
