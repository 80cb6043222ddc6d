# What the audit measures beside each method's default. `settings` is what the variant changes.
#   literal:   a paper read to the letter, as far as it then runs
#   departure: one place where our default leaves the text; the variant follows the text
#   ablation:  one part taken away
#   shortcut:  a saving in time; the variant is the method as specified

- name: shen-literal
  variant: literal
  method: hierarchical
  kind: literal
  topic: All of Shen's text at once
  paper: Eq. 6 for each scale alone, the printed thresholds, FISTA, and the output D alpha, averaged plainly.
  ours: The departures below.
  why: The text gives no lambda; 2.2 sigma suits an output with no refit.
  settings:
    pretrain.update: separate
    update: separate
    quadtree: printed
    denoise.solver: fista
    refit: false
    restore: false
    weighting: false
    coding_lambda: 2.2
- name: separate-update
  method: hierarchical
  kind: departure
  topic: Dictionary update (Eq. 6)
  paper: Each scale is fitted to the whole patch on its own.
  ours: Each scale is fitted to what the other scales leave.
  why: Otherwise both scales try to explain the same signal.
  settings: {pretrain.update: separate, update: separate}
- name: printed-quadtree
  method: hierarchical
  kind: departure
  topic: Quadtree threshold (Section 2.1)
  paper: A patch may split if its variance exceeds 80.
  ours: The threshold is 80 plus the noise's variance.
  why: From sigma 9, noise alone exceeds 80.
  settings: {quadtree: printed}
- name: fista
  method: hierarchical
  kind: departure
  topic: Solver of Eq. 4
  paper: Accelerated proximal gradient.
  ours: Eight steps of ADMM on the same problem.
  why: It is several times faster.
  settings: {denoise.solver: fista}
- name: no-refit
  method: hierarchical
  kind: departure
  topic: Debiasing
  paper: Silent; the estimate would be D alpha.
  ours: Eq. 4 picks the atoms, ridge regression refits their coefficients, and some residual is kept.
  why: The penalty shrinks the coefficients that it keeps.
  settings: {refit: false, restore: false, coding_lambda: 2.2}
- name: no-restore
  method: hierarchical
  kind: departure
  topic: The residual
  paper: Silent; it would be dropped.
  ours: Each patch keeps the share of its residual that noise cannot explain.
  why: Fine texture is not sparse, and is otherwise lost at low noise.
  settings: {restore: false}
- name: plain-average
  method: hierarchical
  kind: departure
  topic: Aggregation
  paper: Silent.
  ours: Patches are weighted by a Gaussian window and by their sparsity.
  why: Standard practice.
  settings: {weighting: false}
- name: flat-sparsity
  method: hierarchical
  kind: ablation
  topic: The l1 norm in place of the tree norm, in learning and coding
  settings: {pretrain.sparsity: flat, sparsity: flat}
- name: no-quadtree
  method: hierarchical
  kind: ablation
  topic: No quadtree; every patch trains every scale
  settings: {pretrain.quadtree: none, quadtree: none}
- name: one-scale
  method: hierarchical
  kind: ablation
  topic: One scale, of 512 large atoms in pairs
  settings: {branching: [256], node_atoms: [2]}
- name: dct-start
  method: hierarchical
  kind: ablation
  topic: The DCT in place of the generic dictionary
  settings: {start: dct}
- name: no-adaptation
  method: hierarchical
  kind: ablation
  topic: The generic dictionary, not adapted
  settings: {rounds: 0}

- name: chen-literal
  variant: literal
  method: remd
  kind: literal
  topic: All of Chen's text at once
  paper: The printed widths, window and mask, one atom a group, the proximal scheme, and coding at alpha = 150.
  ours: The departures below.
  why: The step sizes of Eq. 15-18 stay repaired, since the printed ones diverge.
  settings: {widths: printed, windows: fixed, mask_period: 1, selection: one-per-group, scheme: proximal, coder: threshold}
- name: printed-widths
  method: remd
  kind: departure
  topic: Bilateral widths (Eq. 2)
  paper: The tonal width is 11 and the spatial width is sigma.
  ours: The spatial width is 11 and the tonal width is max(sigma, 11).
  why: Sigma is in grey levels, and a clean image would have no width.
  settings: {widths: printed}
- name: fixed-window
  method: remd
  kind: departure
  topic: Extrema (Algorithm 1, step 2)
  paper: An 11x11 window for every IMF.
  ours: Windows of 3, 7, 15, 31 and 63.
  why: With one window, the IMFs do not run from fine to coarse.
  settings: {windows: fixed}
- name: printed-mask
  method: remd
  kind: departure
  topic: Mask period (Eq. 6)
  paper: The median spacing of extrema.
  ours: Twice that spacing.
  why: Neighbouring extrema lie half a period apart.
  settings: {mask_period: 1}
- name: one-per-group
  method: remd
  kind: departure
  topic: Atom selection (Eq. 9)
  paper: One atom for each frequency group.
  ours: The groups in turn, skipping near copies, until there are 256 atoms.
  why: 8x8 patches have at most eight groups, yet the experiments use 256 atoms.
  settings: {selection: one-per-group}
- name: proximal-scheme
  method: remd
  kind: departure
  topic: Codes that drive B (Eq. 14-16)
  paper: One thresholding step in each iteration.
  ours: OMP codes drive the same row sweeps.
  why: Thresholding from zero stalls at poor codes.
  settings: {scheme: proximal}
- name: printed-scheme
  method: remd
  kind: departure
  topic: Step sizes and threshold (Eq. 15, 16, 18)
  paper: Steps from B and X alone, and T(U) = max(|U|, t).
  ours: Steps from the Lipschitz constants, and a hard threshold.
  why: As printed, the objective diverges; the run is stopped there.
  settings: {scheme: printed}
- name: threshold-coder
  method: remd
  kind: departure
  topic: Coding for denoising (Eq. 13)
  paper: Hard thresholding with alpha = 150 at every noise level.
  ours: OMP down to an RMS error of 1.15 sigma.
  why: The threshold must follow the noise.
  settings: {coder: threshold}
- name: no-emd
  method: remd
  kind: ablation
  topic: No EMD; the same selection on plain patches
  settings: {emd: none}
- name: no-masks
  variant: default
  method: remd
  kind: ablation
  topic: No masking
  settings: {masking: false}
- name: no-tolerance
  method: remd
  kind: ablation
  topic: No tolerance dictionary B
  settings: {scheme: none}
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

- name: hierarchical-as-specified
  variant: as-specified
  method: hierarchical
  kind: shortcut
  topic: Shen's method codes one patch in three
  settings: {one_in: 1}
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
  topic: PLOW fits its clusters to a sample
  settings: {patches: 100000000}
- name: octobos-as-specified
  variant: as-specified
  method: octobos
  kind: shortcut
  topic: OCTOBOS learns from a sample of the patches
  settings: {patches: 128128}
