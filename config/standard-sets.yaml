# Published means on two standard sets, audited. It downloads the images.
#   snakemake --cores 2 --configfile config/standard-sets.yaml
images: [bsd68, cbsd68]
colour: true
sigmas: 25
methods: [bm3d, epll]
published: data/published/standard-sets.csv
