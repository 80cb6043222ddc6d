# Tunes each arm of the audit's comparisons of Shen's method, for data/variants.yaml.
# First copy the last eight training crops, test_393 to test_400, into this folder.
images: held-out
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
