# Snakemake reads this on every run, and it overrides --profile: keep cores and resources out.
rerun-incomplete: true
# The default scheduler solves an integer program each time that a job ends.
scheduler: greedy
