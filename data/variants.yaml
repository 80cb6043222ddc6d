# What the audit measures beside each method's default. `settings` is what the variant changes.
#   literal:   every departure switched off
#   departure: our default leaves the text; the variant follows it
#   gap:       the text is silent, or says two things; the variant is the plainer reading
#   ablation:  one part taken away
#   shortcut:  a saving in time; the variant is the method as specified
#   arm:       one side of a claim's comparison
# `idea` names the paper's own idea that an entry takes away, and `addition` one of ours.
# The variant is compared with `baseline` at `sigma`, on the images of the config's `key`.
# Lambda, gain and alpha are tuned on training images, at the peaks of config/tuning-*.yaml.
# An entry that sets none shares the default's.

- name: shen-literal
  variant: literal
  method: hierarchical
  kind: literal
  topic: Shen's text, with no departure
  paper: Eq. 6 for each scale alone, on a plain average of shrunken codes from FISTA, at one lambda.
  ours: The departures below.
  why: Where the text is silent, our choices stay.
  settings:
    pretrain.update: separate
    pretrain.solver: fista
    pretrain.forgetting: false
    annealing: false
    flips: false
    update: separate
    solver: fista
    forgetting: false
    debias: false
    pull: 0
    coding_lambda: 3
- name: separate-update
  method: hierarchical
  kind: departure
  topic: Dictionary update (Eq. 6)
  addition: updating the scales jointly
  paper: Each scale is fitted to the whole patch on its own.
  ours: Each scale is fitted to what the other scales leave.
  why: Otherwise both scales try to explain the same signal.
  settings: {pretrain.update: separate, update: separate, adapt_lambda: 3.3, coding_lambda: 3}
- name: biased-adaptation
  method: hierarchical
  kind: departure
  topic: Codes that adaptation learns from (Eq. 6)
  paper: The solutions of Eq. 4.
  ours: Their atoms, with refitted coefficients.
  why: From shrunken codes, atoms learn a regular texture slowly.
  settings: {debias: false}
- name: no-forgetting
  method: hierarchical
  kind: departure
  topic: Weight of old samples (Eq. 6)
  paper: All samples so far count alike.
  ours: Old mini-batches fade.
  why: Their codes are of older atoms.
  settings: {pretrain.forgetting: false, forgetting: false}
- name: no-annealing
  method: hierarchical
  kind: departure
  topic: Lambda in generic learning
  paper: One value.
  ours: It starts 3.3 times as high.
  why: Sparser codes move the atoms away from the DCT sooner.
  settings: {annealing: false}
- name: no-flips
  method: hierarchical
  kind: departure
  topic: Generic training patches
  paper: Drawn from the images as they are.
  ours: Also from their flips and rotations.
  why: Our 400 crops are far less than Pascal VOC.
  settings: {flips: false}
- name: no-pull
  method: hierarchical
  kind: departure
  topic: Adaptation's start
  paper: The generic dictionary is only the starting point.
  ours: Atoms are also pulled towards it.
  why: Rarely used atoms would learn the noise.
  settings: {pull: 0}
- name: fista
  method: hierarchical
  kind: departure
  topic: Solver of Eq. 4 in denoising
  paper: Accelerated proximal gradient.
  ours: Eight steps of ADMM on the same problem.
  why: It is several times faster.
  settings: {denoise.solver: fista}
- name: no-refit
  method: hierarchical
  kind: gap
  topic: Debiasing
  addition: refitting the coefficients
  paper: Silent; the estimate would be D alpha.
  ours: Eq. 4 picks the atoms, ridge regression refits their coefficients, and some residual is kept.
  why: The penalty shrinks the coefficients that it keeps.
  settings: {refit: false, restore: false, coding_lambda: 1.65}
- name: no-restore
  method: hierarchical
  kind: gap
  topic: The residual
  paper: Silent; it would be dropped.
  ours: Each patch keeps the share of its residual that noise cannot explain.
  why: Fine texture is not sparse, and is otherwise lost at low noise.
  settings: {restore: false}
- name: plain-average
  method: hierarchical
  kind: gap
  topic: Aggregation
  paper: Silent.
  ours: Patches are weighted by a Gaussian window and by their sparsity.
  why: Standard practice.
  settings: {weighting: false}
- name: noise-aware-quadtree
  method: hierarchical
  kind: arm
  topic: The quadtree's variance threshold, raised by the noise's variance
  settings: {quadtree: noise-aware}
- name: printed-quadtree
  variant: default
  baseline: noise-aware-quadtree
  method: hierarchical
  kind: arm
  topic: The printed threshold, against that one
  settings: {quadtree: printed}
- name: flat-sparsity
  method: hierarchical
  kind: ablation
  topic: The l1 norm in place of the tree norm, in learning and coding
  idea: the tree norm
  settings: {pretrain.sparsity: flat, sparsity: flat, adapt_lambda: 3.3, coding_lambda: 3.15}
- name: one-scale
  method: hierarchical
  kind: ablation
  topic: One scale, of 512 large atoms in pairs
  idea: the second scale
  settings: {branching: [256], node_atoms: [2]}
- name: no-quadtree
  method: hierarchical
  kind: ablation
  topic: No quadtree; every patch trains every scale
  idea: the quadtree
  settings: {pretrain.quadtree: none, quadtree: none}
- name: dct-start
  method: hierarchical
  kind: ablation
  topic: The DCT in place of the generic dictionary
  idea: the generic start
  settings: {start: dct, coding_lambda: 3.45}
- name: no-adaptation
  method: hierarchical
  kind: ablation
  topic: The generic dictionary, not adapted
  idea: adapting to the image
  settings: {rounds: 0}
- name: flat-sparsity-no-refit
  baseline: no-refit
  method: hierarchical
  kind: arm
  topic: The l1 norm in place of the tree norm, both without debiasing
  settings: {pretrain.sparsity: flat, sparsity: flat, refit: false, restore: false, adapt_lambda: 3.3, coding_lambda: 1.4}
- name: one-scale-no-refit
  baseline: no-refit
  method: hierarchical
  kind: arm
  topic: One scale in place of two, both without debiasing
  settings: {branching: [256], node_atoms: [2], refit: false, restore: false, coding_lambda: 1.6}

- name: chen-literal
  variant: literal
  method: remd
  kind: literal
  topic: Chen's text, with no departure
  paper: The printed widths, window, test of mixing and mask, 50 proximal iterations, and coding at alpha = 150.
  ours: The departures below.
  why: The 256 atoms of Section 5.4 stay. So do the repaired steps of Eq. 15-18, since the printed ones diverge.
  settings: {widths: printed, windows: fixed, mixing: printed, mask_period: 1, scheme: proximal, iterations: 50, coder: threshold}
- name: printed-widths
  method: remd
  kind: departure
  topic: Bilateral widths (Eq. 2)
  paper: Section 5.1 gives a tonal width of 11 and a spatial one of sigma; Section 2.1 says that they adapt to noise and content.
  ours: The spatial width is 11. The tonal width is at least 11 and sigma, and grows where the image oscillates.
  why: Sigma is in grey levels, and a width of 11 takes stripes for edges.
  settings: {widths: printed}
- name: fixed-window
  method: remd
  kind: departure
  topic: Extrema (Algorithm 1, step 2)
  paper: An 11x11 window for every IMF.
  ours: Windows of 3, 7, 15, 31 and 63.
  why: Each IMF then holds about one octave, from the finest.
  settings: {windows: fixed}
- name: printed-mixing
  method: remd
  kind: departure
  topic: Test of mode mixing (Eq. 5)
  paper: A condition that is always true.
  ours: The spacing of extrema strays beyond a factor of two from its median.
  why: That is its evident intent.
  settings: {mixing: printed}
- name: printed-mask
  method: remd
  kind: departure
  topic: Mask period (Eq. 6)
  paper: The median spacing of extrema.
  ours: Twice that spacing.
  why: Neighbouring extrema lie half a period apart.
  settings: {mask_period: 1}
- name: proximal-scheme
  method: remd
  kind: departure
  topic: Codes that drive B (Eq. 14-16)
  paper: One thresholding step in each iteration.
  ours: OMP codes drive the same row sweeps.
  why: Thresholding from zero stalls at poor codes.
  settings: {scheme: proximal}
- name: fifty-rounds
  method: remd
  kind: departure
  topic: Rounds of learning B (Section 5.1)
  paper: 50.
  ours: 10, each of ten sweeps; 3 for the large atoms of Figure 5.
  why: Time.
  settings: {iterations: 50}
- name: printed-scheme
  method: remd
  kind: departure
  topic: Step sizes and threshold (Eq. 15, 16, 18)
  paper: Steps from B and X alone, and T(U) = max(|U|, t).
  ours: Steps from the Lipschitz constants, and a hard threshold.
  why: As printed, the objective diverges while B stays the identity, so this scores as no B at all.
  settings: {scheme: printed}
- name: threshold-coder
  method: remd
  kind: departure
  topic: Coding for denoising (Eq. 13)
  addition: coding by OMP down to the noise
  paper: Hard thresholding with alpha = 150 at every noise level.
  ours: OMP down to an RMS error of 1.15 sigma.
  why: The threshold must follow the noise.
  settings: {coder: threshold}
- name: one-per-group
  method: remd
  kind: gap
  topic: Atom selection (Eq. 9)
  paper: One atom for each frequency group, yet 256 atoms in Section 5.4.
  ours: The groups in turn, skipping near copies, until there are 256 atoms.
  why: 8x8 patches have at most eight groups.
  settings: {selection: one-per-group}
- name: strict-sifting
  baseline: no-masks
  method: remd
  kind: gap
  topic: When sifting stops (Algorithm 1, step 7)
  paper: When the IMF conditions are met; no tolerance is given.
  ours: Within 10%, or after 10 sifts. The variant asks for 5%, with up to 30. Neither is masked.
  why: No image meets the conditions exactly.
  settings: {tolerance: 0.05, sifts: 30, masking: false}
- name: no-emd
  method: remd
  kind: ablation
  topic: No EMD; the same selection on plain patches
  idea: the EMD
  settings: {emd: none}
- name: no-masks
  method: remd
  kind: ablation
  topic: No masking
  idea: its masks
  settings: {masking: false}
- name: even-widths
  baseline: no-masks
  method: remd
  kind: ablation
  topic: One tonal width for the whole image, in a decomposition without masks
  settings: {widths: swapped, masking: false}
- name: no-tolerance
  method: remd
  kind: ablation
  topic: No tolerance dictionary B
  idea: the tolerance dictionary
  settings: {scheme: none}
- name: no-penalties
  method: remd
  kind: ablation
  topic: B without its coherence and l1 terms
  idea: its coherence and l1 terms
  settings: {beta: 0, gamma: 0}
- name: clean-training
  variant: chen-table
  method: remd
  kind: ablation
  topic: Trained on five other clean images, not on the noisy one
  settings: {training: clean}
- name: oracle
  method: remd
  kind: ablation
  topic: Trained on the clean test image (an oracle)
  settings: {training: oracle}
- name: tuned-alpha
  baseline: threshold-coder
  sigma: 20
  method: remd
  kind: arm
  topic: The threshold coder with alpha tuned for sigma 20, against 150
  settings: {coder: threshold, denoise.alpha: 32}
- name: tuned-alpha-60
  baseline: threshold-coder
  sigma: 60
  method: remd
  kind: arm
  topic: The threshold coder with alpha tuned for sigma 60, against 150
  settings: {coder: threshold, denoise.alpha: 420}
- name: remd-tuned
  variant: chen-table-tuned
  baseline: chen-table
  method: remd
  kind: arm
  topic: Trained on other images, with the gain that suits the training crops
  settings: {training: clean, denoise.gain: 1.1}
- name: remd-figure-tuned
  variant: chen-figure-tuned
  method: remd
  kind: arm
  topic: Trained on the noisy image, with that gain
  settings: {denoise.gain: 1.1}
- name: no-emd-tuned
  baseline: chen-figure-tuned
  method: remd
  kind: arm
  topic: No EMD, both with that gain
  settings: {emd: none, denoise.gain: 1.1}
- name: ksvd-tuned
  variant: chen-table-tuned
  baseline: chen-table
  key: audit.chen_images
  method: ksvd
  kind: arm
  topic: Trained on other images, with the gain that suits the training crops
  settings: {patches: 20000, training: clean, denoise.gain: 1.1}
- name: ksvd-figure-tuned
  variant: chen-figure-tuned
  baseline: chen-figure
  key: audit.chen_images
  method: ksvd
  kind: arm
  topic: Trained on the noisy image, with that gain
  settings: {patches: 20000, denoise.gain: 1.1}

- name: hierarchical-as-specified
  variant: as-specified
  method: hierarchical
  kind: shortcut
  topic: Shen's method codes one patch in three, and most ADMM steps keep to a working set
  settings: {one_in: 1, working_sets: false}
- name: one-pass
  method: hierarchical
  kind: shortcut
  topic: Shen's method adapts on 64,000 patches, a quarter of a 512x512 image's
  settings: {rounds: 32, patches: 8000}
- name: multiscale-ksvd-as-specified
  variant: as-specified
  method: multiscale-ksvd
  kind: shortcut
  topic: Multiscale K-SVD adapts in fewer rounds, with momentum
  settings: {iterations: 20, momentum: 0}
- name: epll-as-specified
  variant: as-specified
  method: epll
  kind: shortcut
  topic: EPLL estimates a share of the patches at each step
  settings: {one_in: 1}
- name: plow-as-specified
  variant: as-specified
  method: plow
  kind: shortcut
  topic: PLOW fits its clusters, and makes its guide, from a share of the patches
  settings: {patches: 100000000, guide_one_in: 1}
- name: octobos-as-specified
  variant: as-specified
  method: octobos
  kind: shortcut
  topic: OCTOBOS learns from a sample of the patches, with momentum
  settings: {patches: 128128, momentum: false}
- name: remd-as-specified
  variant: as-specified
  baseline: default
  key: audit.shen_images
  method: remd
  kind: shortcut
  topic: Chen's method decomposes a mosaic of an image's busiest crops, except for that paper's tables and figures
  settings: {mosaic: 1024, masking: false}
