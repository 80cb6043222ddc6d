# The papers' checkable claims, paraphrased. `test` is a msdl.audit.criteria.Criterion, from which
# the stated criterion is written. Each of `readings` changes some of its keys.

- name: shen-beats-all-but-bm3d
  paper: shen
  section: "3.2"
  claim: Consistently better than GSM, K-SVD, EPLL and PLOW at every noise level.
  exhibit: shen/table2
  remark: The paper's own Table 2 has PLOW ahead at sigma 100.
  test: &leads
    table: shen_table2
    measure: psnr_as_printed
    what: Shen's PSNR minus a rival's, with the rival at its printed mean
    ours: {method: hierarchical}
    theirs: [{method: gsm}, {method: ksvd}, {method: epll}, {method: plow}]
    each: [sigma]
    rule: above
  readings:
    our own rivals: &our_rivals {measure: psnr, what: Shen's PSNR minus that of our version of the rival}
    on average over the noise levels: {each: []}
- name: shen-gap-to-bm3d
  paper: shen
  section: "3.2"
  claim: The gap to BM3D averages 0.04 dB.
  exhibit: shen/table2
  remark: The threshold allows 0.1 dB more.
  test: {<<: *leads, theirs: [{method: bm3d}], each: [], threshold: -0.14}
  readings:
    our own BM3D: *our_rivals
- name: shen-competitive
  paper: shen
  section: Abstract
  claim: Competitive with the state of the art.
  exhibit: shen/table2
  test:
    <<: *leads
    theirs: [{method: gsm}, {method: ksvd}, {method: epll}, {method: plow}, {method: bm3d}]
    threshold: -0.5
  readings:
    our own rivals: *our_rivals
- name: shen-multiscale-ksvd-low-noise
  paper: shen
  section: "3.2"
  claim: Multiscale K-SVD is slightly better up to sigma 10.
  exhibit: shen/table3
  test: &multiscale
    <<: *leads
    table: shen_table3
    where: {sigma: [5, 10]}
    theirs: [{method: multiscale-ksvd}]
    each: []
    rule: below
  readings:
    our own multiscale K-SVD: *our_rivals
- name: shen-multiscale-ksvd-high-noise
  paper: shen
  section: "3.2"
  claim: Above sigma 10 the method beats multiscale K-SVD, by 0.04 dB.
  exhibit: shen/table3
  test: {<<: *multiscale, where: {sigma: [15, 20, 25, 50, 100]}, rule: above}
  readings:
    our own multiscale K-SVD: *our_rivals
- name: shen-quadtree-isolates-detail
  paper: shen
  section: "2.1"
  claim: The quadtree puts detail in small patches and smooth areas in large ones.
  exhibit: shen/figure1
  test:
    table: tree
    measure: gradient
    what: The gradient energy of split patches over that of unsplit ones
    ratio: true
    rule: above
    threshold: 1
  readings:
    detail as variance: {measure: variance, what: The variance of split patches over that of unsplit ones}
    horizontal differences alone: {measure: across}
- name: shen-quadtree-helps
  paper: shen
  section: "2.1"
  claim: The quadtree adds to the dictionary's expressive force.
  test: &part
    table: shen_parts
    measure: psnr
    what: PSNR with the quadtree minus PSNR without
    where: {method: hierarchical}
    ours: {variant: default}
    theirs: [{variant: no-quadtree}]
    rule: above
  readings:
    a gain counts from 0.1 dB: &visible {threshold: 0.1}
- name: shen-rooted-subtrees
  paper: shen
  section: "2.2"
  claim: Codes form rooted, connected subtrees.
  exhibit: shen/figure2
  test: {table: tree, measure: orphans, what: active atom under an inactive parent, rule: never}
- name: shen-frequency-rises
  paper: shen
  section: "2.2"
  claim: Atoms' frequencies increase from root to leaves.
  exhibit: shen/figure2
  test:
    table: tree
    measure: frequency_in_patch
    what: The spectral centroid of the leaves over that of their parents
    ratio: true
    rule: above
    threshold: 1
  readings:
    each leaf within its own cell: {measure: frequency_in_cell}
- name: shen-tree-helps
  paper: shen
  section: "1"
  claim: Ignoring the dependencies between atoms degrades a multiscale dictionary.
  test:
    <<: *part
    what: PSNR with the tree norm minus PSNR with the l1 norm, each at its own best lambda
    theirs: [{variant: flat-sparsity}]
  readings:
    a gain counts from 0.1 dB: *visible
    without our refit: {ours: {variant: no-refit}, theirs: [{variant: flat-sparsity-no-refit}]}
- name: shen-scales-help
  paper: shen
  section: "1"
  claim: One fixed atom scale is insufficient.
  test:
    <<: *part
    what: PSNR with two scales minus PSNR with as many atoms of one, each at its own best lambda
    theirs: [{variant: one-scale}]
  readings:
    a gain counts from 0.1 dB: *visible
    without our refit: {ours: {variant: no-refit}, theirs: [{variant: one-scale-no-refit}]}
- name: shen-tree-costs-little
  paper: shen
  section: "2.3"
  claim: Tree-structured coding costs almost the same as l1 coding.
  timed: true
  test:
    <<: *part
    measure: denoise
    what: The CPU time of denoising with the tree norm over that with the l1 norm, in as many steps
    theirs: [{variant: flat-sparsity}]
    ratio: true
    rule: below
    threshold: 1.5
  readings:
    without our refit: {ours: {variant: no-refit}, theirs: [{variant: flat-sparsity-no-refit}]}
- name: shen-online-is-faster
  paper: shen
  section: "2.3"
  claim: Online learning is significantly faster than batch alternatives such as K-SVD.
  timed: true
  remark: Both learn the same dictionary from the same 100,000 patches at most, with the same coder.
  test:
    table: race
    measure: seconds
    what: The CPU time of online learning over K-SVD's, to the least error that both reach
    where: {past: fades, supply: many}
    ours: {learner: online}
    theirs: [{learner: ksvd}]
    ratio: true
    rule: below
    threshold: 0.67
  readings:
    a plain average of all samples: {where: {past: stays, supply: many}}
    a fifth of the patches: {where: {past: fades, supply: few}}
    Shen's larger model against K-SVD's, at unequal quality:
      table: shen_parts
      measure: adapt
      what: The CPU time of Shen's adaptation over K-SVD's
      where: {variant: default}
      ours: {method: hierarchical}
      theirs: [{method: ksvd}]

- name: chen-best-psnr
  paper: chen
  section: "5.4"
  claim: Outperforms the other three methods in most cases, in PSNR.
  exhibit: chen/table1
  remark: The paper's own Table 1 has it first in 4 of 8 rows.
  test: &wins
    table: chen
    measure: psnr
    what: Chen's PSNR minus a rival's, averaged over the noise levels
    ours: {method: remd, variant: chen-table-tuned}
    theirs:
      - {method: bm3d, variant: default}
      - {method: ksvd, variant: chen-table-tuned}
      - {method: octobos, variant: chen-table}
    rule: above
  readings: &protocols
    the usual gain, as in our tables: &usual
      ours: {method: remd, variant: chen-table}
      theirs:
        - {method: bm3d, variant: default}
        - {method: ksvd, variant: chen-table}
        - {method: octobos, variant: chen-table}
    sigma 10: {<<: *usual, table: chen_at_ten}
    trained on the clean test image:
      ours: {method: remd, variant: chen-oracle}
      theirs:
        - {method: bm3d, variant: default}
        - {method: ksvd, variant: chen-oracle}
        - {method: octobos, variant: chen-oracle}
- name: chen-best-ssim
  paper: chen
  section: "5.4"
  claim: Outperforms the other three methods in most cases, in SSIM.
  exhibit: chen/table2
  test: {<<: *wins, measure: ssim, what: "Chen's SSIM minus a rival's, averaged over the noise levels"}
  readings: *protocols
- name: chen-best-in-figures
  paper: chen
  section: "5.4"
  claim: Learning from the noisy image, it outperforms the other three methods (Figures 7 and 8).
  exhibit: chen/figure7
  remark: PSNR and SSIM stand in for the paper's visual judgement.
  test:
    <<: *wins
    what: Chen's PSNR minus a rival's
    ours: {method: remd, variant: chen-figure-tuned}
    theirs:
      - {method: bm3d, variant: default}
      - {method: ksvd, variant: chen-figure-tuned}
      - {method: octobos, variant: chen-figure}
    each: [sigma]
  readings:
    SSIM: {measure: ssim, what: Chen's SSIM minus a rival's}
- name: chen-converges-faster
  paper: chen
  section: "5.4"
  claim: The objective falls faster than OCTOBOS's.
  exhibit: chen/figure9
  remark: OCTOBOS starts from the best multiple of the DCT. One of its iterations updates each transform 12 or 24 times.
  test:
    table: convergence
    measure: settles
    what: The iterations that the repaired scheme needs for 90% of its whole fall, minus OCTOBOS's
    ours: {scheme: proximal}
    theirs: [{scheme: octobos}]
    rule: below
  readings:
    OCTOBOS from the unscaled DCT: {measure: settles_unscaled}
    both from their first iteration: {measure: settles_after_one}
- name: chen-descent-as-printed
  paper: chen
  section: "4.3"
  claim: The proximal scheme never increases the objective (Eq. 15-18 as printed).
  test: &descends
    table: convergence
    measure: rises
    what: iteration that raises Eq. 13
    ours: {scheme: printed}
    rule: never
- name: chen-descent-repaired
  paper: chen
  section: "4.3"
  claim: The proximal scheme never increases the objective (with repaired steps).
  exhibit: chen/figure9
  test: {<<: *descends, ours: {scheme: proximal}}
- name: chen-no-tuning
  paper: chen
  section: "5.1"
  claim: The recommended parameters work well under noise, with no tuning.
  test:
    table: chen
    measure: psnr
    what: The threshold coder's PSNR at alpha = 150 minus its PSNR at the best alpha
    where: {method: remd}
    ours: {variant: threshold-coder}
    theirs: [{variant: [tuned-alpha, tuned-alpha-60]}]
    each: [sigma]
    rule: above
    threshold: -0.3
  readings:
    weak noise alone: {where: {method: remd, sigma: 20}}
- name: chen-emd-helps
  paper: chen
  section: "5.4"
  claim: The denoising quality is owed to the IMF atoms.
  test:
    table: chen_parts
    measure: psnr
    what: PSNR with IMF atoms minus PSNR with the same selection from plain patches
    where: {method: remd}
    ours: {variant: chen-figure-tuned}
    theirs: [{variant: no-emd-tuned}]
    rule: above
  readings:
    a gain counts from 0.1 dB: *visible
    strong noise: {table: chen, where: {method: remd, sigma: 60}}
    the usual gain: &usual_gain {ours: {variant: chen-figure}, theirs: [{variant: no-emd}]}
    no masks: {<<: *usual_gain, ours: {variant: no-masks}}
    the printed widths: {<<: *usual_gain, ours: {variant: printed-widths}}
    the printed window: {<<: *usual_gain, ours: {variant: fixed-window}}
- name: chen-beats-dct-by-size
  paper: chen
  section: "5.3"
  claim: The refined dictionary represents better than the DCT as the patch size grows.
  exhibit: chen/figure4
  test: &represents
    table: atoms
    measure: nre
    what: The refined dictionary's NRE over the DCT's
    ours: {dictionary: imf}
    theirs: [{dictionary: dct}]
    ratio: true
    each: [side]
    free: sparsity
    rule: below
    threshold: 1
  readings:
    the largest patches alone: &large {where: {largest: true}}
- name: chen-beats-dct-by-sparsity
  paper: chen
  section: "5.3"
  claim: The refined dictionary represents better than the DCT as the sparsity level grows.
  exhibit: chen/figure4
  test: &large_atoms {<<: *represents, each: [], where: {largest: true}}
  readings:
    the denoiser's 8x8 atoms: &small {where: {side: 8}}
- name: chen-reduction-is-cheap
  paper: chen
  section: "5.3"
  claim: The NRE rises only slightly as atoms are removed.
  exhibit: chen/figure4
  test:
    <<: *large_atoms
    what: The NRE with half of the atoms over that with all
    ours: {dictionary: half}
    theirs: [{dictionary: imf}]
    threshold: 1.25
  readings:
    the denoiser's 8x8 atoms: *small
- name: chen-coherence-range
  paper: chen
  section: "5.3"
  claim: Most atom pairs have a small mutual coherence, within 0.1 to 0.3.
  exhibit: chen/figure5
  remark: A coherence below 0.1 is smaller still, and counts for the claim.
  test:
    table: atoms
    measure: share_below
    what: The share of pairs with a coherence of at most 0.3
    where: {largest: true}
    ours: {dictionary: tolerant}
    rule: above
    threshold: 0.5
  readings:
    only pairs from 0.1 to 0.3: {measure: share_between, what: The share of pairs with a coherence of 0.1 to 0.3}
    the denoiser's 8x8 atoms: *small
- name: chen-tolerance-decorrelates
  paper: chen
  section: "5.3"
  claim: The tolerance dictionary makes atoms more distinct.
  exhibit: chen/figure5
  test: &decorrelates
    table: atoms
    measure: coherence
    what: The mean coherence with B over that without
    where: {largest: true}
    ours: {dictionary: tolerant}
    theirs: [{dictionary: imf}]
    ratio: true
    rule: below
    threshold: 1
  readings:
    the denoiser's 8x8 atoms: *small
    8x8 atoms and the proximal scheme: &proximal {where: {side: 8}, ours: {dictionary: proximal}}
- name: chen-coherence-term-works
  paper: chen
  section: "5.3"
  claim: The low coherence is owed to the decorrelation term of Eq. 13.
  test:
    <<: *decorrelates
    what: The mean coherence of 8x8 atoms at beta = 0.04 over that at beta = 0
    where: {side: 8}
    theirs: [{dictionary: unpenalised}]
    threshold: 0.99
  readings:
    the proximal scheme: {ours: {dictionary: proximal}, theirs: [{dictionary: proximal-unpenalised}]}
- name: chen-global-beats-dct
  paper: chen
  section: "5.3"
  claim: With the tolerance dictionary, representation is more accurate than the DCT's.
  exhibit: chen/figure5
  test: {<<: *large_atoms, what: The NRE with B over the DCT's, ours: {dictionary: tolerant}}
  readings:
    the denoiser's 8x8 atoms: *small
    8x8 atoms and the proximal scheme: *proximal
- name: chen-transfers
  paper: chen
  section: "5.3"
  claim: A refined dictionary learnt from other images also beats the DCT.
  test: &transfers {<<: *represents, table: transfer, each: []}
  readings:
    with the tolerance dictionary: {ours: {dictionary: tolerant}, what: The NRE with B over the DCT's}
- name: chen-tolerance-generalises
  paper: chen
  section: "5.3"
  claim: The tolerance dictionary improves generalisation.
  test:
    <<: *transfers
    what: On other images than it learnt from, the NRE with B over that without
    ours: {dictionary: tolerant}
    theirs: [{dictionary: imf}]
- name: chen-smaller-errors-than-uoa
  paper: chen
  section: "5.2"
  claim: The robust EMD has smaller errors than UOA-EMD at every noise level.
  exhibit: chen/figure3
  reconstruction: true
  test: &against_uoa
    table: raw
    measure: nre
    what: The raw dictionary's NRE with the robust EMD over that with UOA-EMD
    ours: {emd: remd}
    theirs: [{emd: uoa}]
    ratio: true
    each: [sigma]
    free: sparsity
    rule: below
    threshold: 1
- name: chen-cheaper-than-uoa
  paper: chen
  section: "5.2"
  claim: The robust EMD costs less than UOA-EMD.
  exhibit: chen/figure3
  reconstruction: true
  timed: true
  test: {<<: *against_uoa, measure: seconds, what: The robust EMD's CPU time over UOA-EMD's, each: [], free: null}
- name: chen-errors-grow-slowly
  paper: chen
  section: "5.2"
  claim: The raw dictionary's NRE rises slowly with the noise.
  exhibit: chen/figure3
  test:
    <<: *against_uoa
    what: The raw dictionary's NRE under the strongest noise over that under none
    where: {emd: remd}
    ours: {strongest: true}
    theirs: [{sigma: 0}]
    each: []
    threshold: 2
- name: chen-few-iterations
  paper: chen
  section: "5.2"
  claim: All IMFs of a natural image are usually extracted in fewer than 30 iterations.
  exhibit: chen/figure3
  test:
    table: separation
    measure: sifts
    what: The number of sifts in steps 3 to 7, summed over a clean image's IMFs
    ours: {arm: clean}
    rule: below
    threshold: 30
  readings:
    counting the sifts under masks: {measure: all_sifts, what: The number of all sifts}
    a noisy image: &noisy {ours: {arm: noisy}}
    a tolerance of 5%: {ours: {arm: strict}}
    the printed decomposition: &literal {ours: {arm: literal}}
- name: chen-noise-is-removed
  paper: chen
  section: "5.2"
  claim: The decomposition removes the noise, and each IMF is unpolluted.
  exhibit: chen/figure2
  test: &unpolluted
    table: separation
    measure: noise_in_first
    what: The first IMF's correlation with the added noise
    ours: {arm: noisy}
    rule: below
    threshold: 0.3
  readings:
    the printed widths: {ours: {arm: printed_widths}}
    the printed decomposition: *literal
- name: chen-later-modes-are-clean
  paper: chen
  section: "5.2"
  claim: The second IMF and the residue show the image without its noise.
  exhibit: chen/figure2
  test: {<<: *unpolluted, measure: noise_in_second, what: The second IMF's correlation with the added noise}
  readings:
    the residue: {measure: noise_in_rest, what: The residue's correlation with the added noise}
    the printed decomposition: *literal
- name: chen-masks-reduce-mixing
  paper: chen
  section: "5.2"
  claim: The adaptive mask decreases scale mixing.
  test:
    table: separation
    measure: largest_correlation
    what: The largest correlation between two IMFs of a noisy image, with masks minus without
    ours: {arm: noisy}
    theirs: [{arm: unmasked}]
    rule: below
  readings:
    the mean correlation: {measure: mean_correlation, what: "The mean correlation, with masks minus without"}
    the printed mask: {ours: {arm: printed_mask}}
- name: chen-nearly-orthogonal
  paper: chen
  section: "2.3"
  claim: The IMFs are nearly orthogonal.
  test:
    table: separation
    measure: largest_correlation
    what: The largest correlation between two IMFs
    ours: {arm: clean}
    rule: below
    threshold: 0.3
  readings:
    the mean correlation: {measure: mean_correlation, what: The mean correlation between two IMFs}
    a noisy image: *noisy
    the printed decomposition: *literal
- name: chen-fine-to-coarse
  paper: chen
  section: "2.3"
  claim: Later IMFs oscillate more slowly.
  exhibit: chen/figure2
  test:
    table: separation
    measure: slowing
    what: The least ratio of an IMF's mean period to that of the one before
    ours: {arm: clean}
    ratio: true
    rule: above
    threshold: 1
  readings:
    a noisy image: *noisy
    the printed window, on a noisy image: {ours: {arm: fixed_window}}
    the printed window and widths, with no masks: {ours: {arm: plain_printed}}
    the printed decomposition: *literal
