# What the jobs need under `--sdm conda`. They load msdl itself from where Snakemake found it.
channels:
  - conda-forge
dependencies:
  - python=3.14.8
  - imagecodecs=2026.3.6
  - jinja2=3.1.6
  - markdown-it-py=4.2.0
  - matplotlib-base=3.11.2
  - numba=0.65.1
  - numpy=2.4.6
  - pandas=3.0.6
  - pillow=12.3.0
  - platformdirs=4.13.0
  - psutil=7.2.2
  - pydantic=2.13.5
  - pyyaml=6.0.3
  - requests=2.34.2
  - scikit-image=0.26.0
  - scipy=1.18.1
  - threadpoolctl=3.7.0
  - tifffile=2026.9.20
  - tqdm=4.70.1
