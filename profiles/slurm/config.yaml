# snakemake sweep --profile profiles/slurm --configfile FILE
executor: slurm
jobs: 100
keep-going: true
latency-wait: 60
# Each retry doubles a job's memory and runtime.
retries: 2

# A group adds up the CPUs and memory of steps that run side by side. On one core they run in
# turn, so a job asks for one CPU and for the memory of its largest step.
cores: 1
groups:
  prepare: images
  add_noise: images
  adapt: cells
  denoise: cells
  score: cells
  table: outputs
  figure: outputs
group-components:
  images: 20
  cells: 10
  outputs: 20

default-resources:
  mem_mb: 1000
  runtime: 10
  # slurm_partition: NAME
  # slurm_account: NAME
