#!/usr/bin/env bash
# Starts a one-node Slurm on loopback, runs a sweep on it and locally, compares the scores, and
# stops what it started. On Slurm one variant fails at first, and the config is edited while jobs
# are queued. Needs root, Debian's slurm-wlm and munge, and msdl on PATH.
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

for place in local cluster; do
  msdl init "$work/$place"
  cat >"$work/$place/own.py" <<'PYTHON'
from pathlib import Path


def scale(noisy, sigma, by):
    assert by == 1 or not Path("broken").exists()
    return noisy * by
PYTHON
  cat >"$work/$place/sweep.yaml" <<'YAML'
images: [camera, coins]
shrink_to: 128
sigmas: [12.5, 25]
methods:
  ksvd: {atoms: 128, gain: 1.1}
  hierarchical: {rounds: 1, coding_lambda: [3, 4]}
  own: {function: "own.py:scale", by: [1, 0.9]}
YAML
done
snakemake() { (cd "$work/$1" && command snakemake sweep --configfile sweep.yaml "${@:2}"); }
# This Slurm has no accounting database.
submit() {
  snakemake cluster --profile profiles/slurm --slurm-no-account --slurm-status-command squeue \
    --slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2 "$@"
}
snakemake local --cores 2

touch "$work/cluster/broken"
submit --retries 0 &>"$work/first.log" &
timeout 120 bash -c 'until squeue --noheader | grep -q .; do sleep 0.2; done'
echo "{images: rocket, sigmas: 5, methods: dct}" >"$work/cluster/sweep.yaml"
wait $! && { echo "the broken variant did not fail" >&2; exit 1; }
cp "$work"/{local,cluster}/sweep.yaml
(cd "$work/cluster" && msdl collect sweep.yaml) | tee /dev/stderr | grep -q "^16 done, 4 failed" ||
  { tail -n 60 "$work/first.log"; exit 1; }
rm "$work/cluster/broken"
submit

squeue --states all --Format JobID,State,NumCPUs,MinMemory,TimeLimit,TimeUsed
cmp "$work"/{local,cluster}/results/sweep/scores.csv
echo "Slurm and the local run gave identical scores for $(($(wc -l <"$work/local/results/sweep/scores.csv") - 1)) cells."
