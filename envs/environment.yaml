channels:
  - conda-forge
dependencies:
  - python=3.11
  - imagecodecs
  - jinja2
  - markdown-it-py
  - matplotlib-base
  - numba
  - numpy
  - pandas
  - pillow
  - platformdirs
  - pydantic
  - pyyaml
  - scikit-image
  - scipy
  - threadpoolctl
  - tifffile
