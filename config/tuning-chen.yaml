# Tunes each arm of the audit's comparisons of Chen's method, for data/variants.yaml.
# First copy the last eight training crops, test_393 to test_400, into this folder.
images: held-out
sigmas: [20, 60]
methods:
  remd: {variant: [chen-figure, no-emd], denoise.gain: [0.95, 1, 1.05, 1.1, 1.15]}
  ksvd: {variant: chen-figure, denoise.gain: [0.95, 1, 1.05, 1.1, 1.15]}
  octobos: {variant: chen-figure, denoise.gain: [1, 1.04, 1.08, 1.12]}
  threshold-coder: {denoise.alpha: [10, 20, 40, 80, 150, 300, 600, 1200]}
