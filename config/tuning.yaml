# Tunes each arm of the audit's comparisons on training images. data/variants.yaml holds the best.
images: [test_393, test_394, test_395, test_396, test_397, test_398, test_399, test_400]
sigmas: 20
methods:
  hierarchical:
    variant: [default, flat-sparsity, one-scale, no-quadtree, separate-update, dct-start]
    adapt_lambda: [3.3, 3.9]
    coding_lambda: [3, 3.3, 3.6, 3.85, 4.2]
  no-adaptation: {coding_lambda: [3, 3.3, 3.6, 3.85, 4.2]}
  fista: {coding_lambda: [3, 3.3, 3.6, 3.85, 4.2], adapt_lambda: 3.9}
  no-refit: &unrefitted {coding_lambda: [1.3, 1.6, 1.9, 2.2, 2.5], adapt_lambda: 3.9}
  one-scale-no-refit: *unrefitted
  flat-sparsity-no-refit: {coding_lambda: [1.3, 1.6, 1.9, 2.2, 2.5], adapt_lambda: 3.3}
  remd:
    variant: [chen-figure, no-emd]
    denoise.gain: [1.05, 1.1, 1.15, 1.2]
