"""What every layer stands on: compiled kernels, threads, errors and safe writes."""
