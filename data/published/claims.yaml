# The papers' checkable claims, paraphrased. `test` names a method of msdl.audit.claims.Tests,
# `with` holds its arguments, and `criterion` says in words what it decides.

- name: shen-beats-all-but-bm3d
  paper: shen
  section: "3.2"
  claim: Consistently better than GSM, K-SVD, EPLL and PLOW at every noise level.
  criterion: The 12-image mean leads all four at each sigma. (In the paper's own Table 2, PLOW is ahead at sigma 100.)
  test: shen_leads
  with: {rivals: [gsm, ksvd, epll, plow]}
- name: shen-gap-to-bm3d
  paper: shen
  section: "3.2"
  claim: The gap to BM3D averages 0.04 dB.
  criterion: The mean gap is at most 0.1 dB more than that.
  test: gap_to_bm3d
  with: {printed: 0.04}
- name: shen-competitive
  paper: shen
  section: Abstract
  claim: Competitive with the state of the art.
  criterion: Within 0.5 dB of the best compared method at each sigma.
  test: shen_leads
  with: {rivals: [gsm, ksvd, epll, plow, bm3d], margin: 0.5}
- name: shen-multiscale-ksvd-low-noise
  paper: shen
  section: "3.2"
  claim: Multiscale K-SVD is slightly better up to sigma 10.
  criterion: It leads on average; undecided within 0.1 dB, as it is a reimplementation.
  test: against_multiscale_ksvd
  with: {above: 0, up_to: 10, sign: -1}
- name: shen-multiscale-ksvd-high-noise
  paper: shen
  section: "3.2"
  claim: Above sigma 10 the method beats multiscale K-SVD, by 0.04 dB.
  criterion: It leads on average; undecided within 0.1 dB, as the rival is a reimplementation.
  test: against_multiscale_ksvd
  with: {above: 10, up_to: 100, sign: 1}
- name: shen-quadtree-isolates-detail
  paper: shen
  section: "2.1"
  claim: The quadtree puts detail in small patches and smooth areas in large ones.
  criterion: In Figure 1's image, split patches have more gradient energy than unsplit ones. (Fine stripes pass the test of means, and stay unsplit.)
  test: rising
  with: {values: tree.detail, what: "gradient energy, unsplit and split"}
- name: shen-rooted-subtrees
  paper: shen
  section: "2.2"
  claim: Codes form rooted, connected subtrees.
  criterion: No atom is active under an inactive parent.
  test: at_most
  with: {value: tree.orphans, limit: 0, what: such atoms}
- name: shen-frequency-rises
  paper: shen
  section: "2.2"
  claim: Atoms' frequencies increase from root to leaves.
  criterion: The mean spectral centroid rises with the level.
  test: rising
  with: {values: tree.frequencies, what: cycles a pixel by level}
- name: shen-tree-helps
  paper: shen
  section: "1"
  claim: Ignoring the dependencies between atoms degrades a multiscale dictionary.
  criterion: The tree norm beats the l1 norm by over 0.03 dB.
  test: part_helps
  with: {variant: flat-sparsity}
- name: shen-scales-help
  paper: shen
  section: "1"
  claim: One fixed atom scale is insufficient.
  criterion: Two scales beat one, with as many atoms, by over 0.03 dB.
  test: part_helps
  with: {variant: one-scale}
- name: shen-tree-costs-little
  paper: shen
  section: "2.3"
  claim: Tree-structured coding costs almost the same as l1 coding.
  criterion: Denoising takes at most twice as long.
  timed: true
  test: time_ratio
  with: {ours: [hierarchical, default], theirs: [hierarchical, flat-sparsity], stage: denoise, at_most: 2}
- name: shen-online-is-faster
  paper: shen
  section: "2.3"
  claim: Online learning is significantly faster than batch alternatives such as K-SVD.
  criterion: Our adaptation takes at most two thirds of our multiscale K-SVD's.
  timed: true
  test: time_ratio
  with: {ours: [hierarchical, default], theirs: [multiscale-ksvd, default], stage: adapt, at_most: 0.67}

- name: chen-best-psnr
  paper: chen
  section: "5.4"
  claim: Outperforms the other three methods in most cases, in PSNR.
  criterion: Best in over half the rows of Table 1.
  test: chen_mostly_best
  with: {table: 1}
- name: chen-best-ssim
  paper: chen
  section: "5.4"
  claim: Outperforms the other three methods in most cases, in SSIM.
  criterion: Best in over half the rows of Table 2.
  test: chen_mostly_best
  with: {table: 2}
- name: chen-best-in-figures
  paper: chen
  section: "5.4"
  claim: Outperforms the other three methods in Figures 7 and 8.
  criterion: Highest PSNR in both, which stands in for the paper's visual judgement.
  test: chen_best_in_figures
- name: chen-converges-faster
  paper: chen
  section: "5.4"
  claim: The objective falls faster than OCTOBOS's.
  criterion: The repaired proximal scheme settles in fewer iterations, in both cases of Figure 9. (An iteration of OCTOBOS updates each transform 12 or 24 times.)
  test: converges_faster
- name: chen-descent-as-printed
  paper: chen
  section: "4.3"
  claim: The proximal scheme never increases the objective (Eq. 15-18 as printed).
  criterion: No iteration raises Eq. 13.
  test: descends
  with: {scheme: printed}
- name: chen-descent-repaired
  paper: chen
  section: "4.3"
  claim: The proximal scheme never increases the objective (with repaired steps).
  criterion: No iteration raises Eq. 13.
  test: descends
  with: {scheme: proximal}
- name: chen-no-tuning
  paper: chen
  section: "5.1"
  claim: The recommended parameters work well under noise, with no tuning.
  criterion: Coding at alpha = 150 is within 0.3 dB of coding down to the noise.
  test: reading_suffices
  with: {variant: threshold-coder}
- name: chen-emd-helps
  paper: chen
  section: "5.4"
  claim: The denoising quality is owed to the IMF atoms.
  criterion: They beat the same selection on plain patches by over 0.03 dB.
  test: part_helps
  with: {variant: no-emd}
- name: chen-beats-dct-by-size
  paper: chen
  section: "5.3"
  claim: The refined dictionary represents better than the DCT as the patch size grows.
  criterion: Lower NRE at every size of Figure 4(e).
  test: lower
  with: {ours: refined.size_imf, theirs: refined.size_dct, what: NRE}
- name: chen-beats-dct-by-sparsity
  paper: chen
  section: "5.3"
  claim: The refined dictionary represents better than the DCT as the sparsity level grows.
  criterion: Lower NRE at every level of Figure 4(f).
  test: lower
  with: {ours: refined.sparsity_imf, theirs: refined.sparsity_dct, what: NRE}
- name: chen-reduction-is-cheap
  paper: chen
  section: "5.3"
  claim: The NRE rises only slightly as atoms are removed.
  criterion: Removing half of them raises it by at most a quarter.
  test: grows_slowly
  with: {values: refined.removed_nre, last: 4, factor: 1.25}
- name: chen-coherence-range
  paper: chen
  section: "5.3"
  claim: Most atom pairs have a mutual coherence between 0.1 and 0.3.
  criterion: Over half of the pairs do.
  test: coherence_mostly_within
  with: {low: 0.1, high: 0.3}
- name: chen-tolerance-decorrelates
  paper: chen
  section: "5.3"
  claim: The tolerance dictionary makes atoms more distinct.
  criterion: The mean coherence falls.
  test: lower
  with: {ours: tolerant.mean_coherence_after, theirs: tolerant.mean_coherence_before, what: mean coherence}
- name: chen-global-beats-dct
  paper: chen
  section: "5.3"
  claim: With the tolerance dictionary, representation is more accurate than the DCT's.
  criterion: Lower NRE at every training size of Figure 5(e).
  test: lower
  with: {ours: tolerant.count_tolerant, theirs: tolerant.count_dct, what: NRE}
- name: chen-transfers
  paper: chen
  section: "5.3"
  claim: A refined dictionary learnt from other images also beats the DCT.
  criterion: Lower NRE on each test image.
  test: lower
  with: {ours: transfer.imf, theirs: transfer.dct, what: NRE}
- name: chen-tolerance-generalises
  paper: chen
  section: "5.3"
  claim: The tolerance dictionary improves generalisation.
  criterion: On each test image, lower NRE than the refined dictionary alone.
  test: lower
  with: {ours: transfer.tolerant, theirs: transfer.imf, what: NRE}
- name: chen-smaller-errors-than-uoa
  paper: chen
  section: "5.2"
  claim: The robust EMD has smaller errors than UOA-EMD at every noise level.
  criterion: Lower NRE throughout Figure 3(a).
  reconstruction: true
  test: lower
  with: {ours: robustness.remd_nre, theirs: robustness.uoa_nre, what: NRE}
- name: chen-cheaper-than-uoa
  paper: chen
  section: "5.2"
  claim: The robust EMD costs less than UOA-EMD.
  criterion: Less CPU time for the whole decomposition.
  reconstruction: true
  timed: true
  test: cheaper_than_uoa
- name: chen-errors-grow-slowly
  paper: chen
  section: "5.2"
  claim: The raw dictionary's NRE rises slowly with the noise.
  criterion: It at most doubles across Figure 3(a).
  test: grows_slowly
  with: {values: robustness.remd_nre, last: -1, factor: 2}
- name: chen-noise-is-removed
  paper: chen
  section: "5.2"
  claim: The decomposition removes the noise, and each IMF is unpolluted.
  criterion: The first IMF's correlation with the added noise is at most 0.3.
  test: at_most
  with: {value: robustness.noise_correlation, limit: 0.3, what: correlation}
- name: chen-masks-reduce-mixing
  paper: chen
  section: "5.2"
  claim: The adaptive mask decreases scale mixing.
  criterion: The largest correlation between two IMFs falls.
  test: lower
  with: {ours: sifting.correlation, theirs: sifting.unmasked_correlation, what: largest correlation}
- name: chen-nearly-orthogonal
  paper: chen
  section: "2.3"
  claim: The IMFs are nearly orthogonal.
  criterion: No two correlate above 0.3.
  test: at_most
  with: {value: sifting.correlation, limit: 0.3, what: largest correlation}
- name: chen-fine-to-coarse
  paper: chen
  section: "2.3"
  claim: Later IMFs oscillate more slowly.
  criterion: The mean period rises from each IMF to the next (with growing windows).
  test: rising
  with: {values: sifting.periods, what: periods in pixels}
