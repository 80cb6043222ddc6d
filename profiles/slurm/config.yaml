# snakemake sweep --profile profiles/slurm --configfile FILE
executor: slurm
jobs: 100
keep-going: true
latency-wait: 60
# Each retry doubles the memory and runtime of a job that works on images.
retries: 2

# A set is scored by the job that denoised it. Nothing else shares a job, or its failure.
groups:
  denoise: cells
  denoise_fronted: cells
  score: cells

# For tables, figures and the measurements behind them.
default-resources:
  mem_mb: 2500
  runtime: 10
  # slurm_partition: NAME
  # slurm_account: NAME
