#!/usr/bin/env bash
# Starts a one-node Slurm on loopback, runs config/sweep.yaml on it and locally, compares the
# scores, and stops what it started. Needs root, Debian's slurm-wlm and munge, and msdl on PATH.
set -euo pipefail

conf=/etc/slurm/slurm.conf # the plugin drops SLURM_CONF inside jobs, so it must be here
if [ -e "$conf" ]; then
  echo "$conf exists: this script is for a machine with no Slurm of its own" >&2
  exit 1
fi
work=$(mktemp -d)
chmod 755 "$work"
daemons=()
stop() {
  timeout 10 scancel --partition proof 2>/dev/null || true
  kill "${daemons[@]}" 2>/dev/null || true
  wait
  rm -rf "$conf" "$work"
}
trap stop EXIT

host=$(hostname -s)
mkdir "$work/state" "$work/spool"
cat >"$conf" <<CONF
ClusterName=proof
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
AuthInfo=socket=$work/munge.socket
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=4000
PartitionName=proof Nodes=$host Default=YES State=UP
CONF

mungekey --create --keyfile "$work/munge.key"
munged --foreground --force --key-file "$work/munge.key" --socket "$work/munge.socket" \
  --pid-file "$work/munged.pid" --seed-file "$work/munge.seed" &>"$work/munged.log" &
daemons+=($!)
timeout 10 bash -c 'until [ -S "$0" ]; do sleep 0.2; done' "$work/munge.socket"
slurmctld -D &>"$work/slurmctld.log" &
daemons+=($!)
slurmd -D &>"$work/slurmd.log" &
daemons+=($!)
timeout 60 bash -c 'until sinfo --noheader 2>/dev/null | grep -q idle; do sleep 1; done' ||
  { tail "$work"/*.log; exit 1; }

msdl init "$work/local"
msdl init "$work/cluster"
snakemake() { (cd "$work/$1" && command snakemake sweep --configfile config/sweep.yaml "${@:2}"); }
snakemake local --cores 2 --quiet all
# This Slurm has no accounting database.
snakemake cluster --profile profiles/slurm --slurm-no-account --slurm-status-command squeue \
  --slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2 --quiet rules

squeue --states all --Format JobID,State,NumCPUs,MinMemory,TimeLimit,TimeUsed
cmp "$work"/{local,cluster}/results/sweep/scores.csv
echo "Slurm and the local run gave identical scores for $(($(wc -l <"$work/local/results/sweep/scores.csv") - 1)) cells."
