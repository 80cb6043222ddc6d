# A small offline sweep: snakemake sweep --cores 2 --configfile config/sweep.yaml
study: sweep
images: [camera, coins]
shrink_to: 128
sigmas: [12.5, 25]
seeds: [0, 1]
methods:
  dct:
  ksvd:
    atoms: [128, 256]
