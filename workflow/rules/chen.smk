TABULATED = ("bm3d", "ksvd chen-table", "octobos chen-table", "remd chen-table")
PICTURED = ("bm3d", "ksvd chen-figure", "octobos chen-figure", "remd chen-figure")
CASES = [(f"chen.{key}", CHEN[key][1]) for key in ("figure7", "figure8")]
EMD_SIGMAS = [CHEN["noisy_sigma"], *CHEN["noise_levels"]]


rule chen_table1:
    """Chen et al., Table 1: four methods' PSNR on each image."""
    input:
        scores("chen.images", CHEN["sigmas"], *TABULATED, *EXTRA),
    output:
        table("chen/table1"),
    log:
        f"{LOGS}/chen/table1.log",
    conda:
        ENVIRONMENT
    params:
        function="msdl.report.tables:by_image_and_method",
        note=PAPERS.note("chen"),
        number=1,
    script:
        "../scripts/table.py"


use rule chen_table1 as chen_table2 with:
    """Chen et al., Table 2: four methods' SSIM on each image."""
    output:
        table("chen/table2"),
    log:
        f"{LOGS}/chen/table2.log",
    params:
        number=2,


rule measure_sifting:
    """The first envelopes and the first IMF."""
    input:
        clean=images_at("chen.clean_image"),
        decomposed=modes_at("chen.clean_image"),
    output:
        f"{WORK}/experiment/sifting.npz",
    log:
        f"{LOGS}/experiment/sifting.log",
    conda:
        ENVIRONMENT
    params:
        function="msdl.experiments.modes:sifting",
        settings=settings_at("decompose", "remd", "chen-figure"),
    script:
        "../scripts/experiment.py"


rule chen_figure1:
    """Chen et al., Figure 1: the robust EMD's first step."""
    input:
        sifting=rules.measure_sifting.output[0],
    output:
        figure("chen/figure1"),
    log:
        f"{LOGS}/chen/figure1.log",
    conda:
        ENVIRONMENT
    params:
        function="msdl.report.emd_figures:decomposition",
        note=PAPERS.note("chen"),
    script:
        "../scripts/figure.py"


use rule chen_figure1 as chen_figure2 with:
    """Chen et al., Figure 2: both EMDs of a noisy image."""
    input:
        clean=images_at("chen.noisy_image"),
        remd=modes_at("chen.noisy_image", CHEN["noisy_sigma"]),
        uoa=modes_at("chen.noisy_image", CHEN["noisy_sigma"], UOA),
    output:
        figure("chen/figure2"),
    log:
        f"{LOGS}/chen/figure2.log",
    params:
        function="msdl.report.emd_figures:two_emds",
        sigma=CHEN["noisy_sigma"],


rule measure_robustness:
    """Both EMDs' errors at each noise level, and their cost."""
    input:
        clean=images_at("chen.noisy_image"),
        remd=[modes_at("chen.noisy_image", sigma) for sigma in EMD_SIGMAS],
        uoa=[modes_at("chen.noisy_image", sigma, UOA) for sigma in EMD_SIGMAS],
    output:
        f"{WORK}/experiment/robustness.npz",
    log:
        f"{LOGS}/experiment/robustness.log",
    conda:
        ENVIRONMENT
    params:
        function="msdl.experiments.modes:robustness",
        patches=CHEN["patches"],
    script:
        "../scripts/experiment.py"


use rule chen_figure1 as chen_figure3 with:
    """Chen et al., Figure 3: error and cost of the two EMDs."""
    input:
        measured=rules.measure_robustness.output[0],
    output:
        figure("chen/figure3"),
    log:
        f"{LOGS}/chen/figure3.log",
    params:
        function="msdl.report.emd_figures:robustness",


use rule measure_robustness as measure_refined with:
    """The refined dictionary's atoms, and its errors against the DCT's."""
    input:
        clean=images_at("chen.clean_image"),
        decomposed=modes_at("chen.clean_image"),
    output:
        f"{WORK}/experiment/refined.npz",
    log:
        f"{LOGS}/experiment/refined.log",
    params:
        function="msdl.experiments.atoms:refined",
        size=CHEN["atom_size"],
        settings=settings_at("adapt", "remd"),


use rule chen_figure1 as chen_figure4 with:
    """Chen et al., Figure 4: the refined dictionary."""
    input:
        measured=rules.measure_refined.output[0],
    output:
        figure("chen/figure4"),
    log:
        f"{LOGS}/chen/figure4.log",
    params:
        function="msdl.report.atom_figures:refined",


use rule measure_refined as measure_tolerant with:
    """The same with the tolerance dictionary, and its atoms' coherence."""
    output:
        f"{WORK}/experiment/tolerant.npz",
    log:
        f"{LOGS}/experiment/tolerant.log",
    params:
        function="msdl.experiments.atoms:tolerant",


use rule chen_figure1 as chen_figure5 with:
    """Chen et al., Figure 5: with the tolerance dictionary."""
    input:
        measured=rules.measure_tolerant.output[0],
    output:
        figure("chen/figure5"),
    log:
        f"{LOGS}/chen/figure5.log",
    params:
        function="msdl.report.atom_figures:tolerant",


use rule chen_figure1 as chen_figure6 with:
    """Chen et al., Figure 6: the training images."""
    input:
        images=[images_in("training_images")],
    output:
        figure("chen/figure6"),
    log:
        f"{LOGS}/chen/figure6.log",
    params:
        function="msdl.report.comparisons:training_images",


use rule chen_figure1 as chen_figure7 with:
    """Chen et al., Figure 7: four methods' results under weak noise."""
    input:
        images=before_and_after(*CASES[0], *PICTURED),
    output:
        figure("chen/figure7"),
    log:
        f"{LOGS}/chen/figure7.log",
    params:
        function="msdl.report.comparisons:side_by_side",
        title="Chen et al., Figure 7",
        remark="The learning methods learn from the noisy image itself. In Table 1 they learn from other, clean images, so its scores differ.",


use rule chen_figure7 as chen_figure8 with:
    """Chen et al., Figure 8: four methods' results under strong noise."""
    input:
        images=before_and_after(*CASES[1], *PICTURED),
    output:
        figure("chen/figure8"),
    log:
        f"{LOGS}/chen/figure8.log",
    params:
        title="Chen et al., Figure 8",


rule measure_convergence:
    """The learning methods' objectives, on the images of Figures 7 and 8."""
    input:
        noisy=[images_at(*case) for case in CASES],
        ksvd=[dictionary_at(*case, "ksvd", "chen-figure") for case in CASES],
        proximal=[dictionary_at(*case, "remd", "proximal-scheme") for case in CASES],
        omp=[dictionary_at(*case, "remd", "chen-figure") for case in CASES],
    output:
        f"{WORK}/experiment/convergence.npz",
    log:
        f"{LOGS}/experiment/convergence.log",
    conda:
        ENVIRONMENT
    params:
        function="msdl.experiments.convergence:objectives",
        octobos=settings_at("adapt", "octobos", "chen-figure"),
    script:
        "../scripts/experiment.py"


use rule chen_figure1 as chen_figure9 with:
    """Chen et al., Figure 9: convergence of learning."""
    input:
        measured=rules.measure_convergence.output[0],
    output:
        figure("chen/figure9"),
    log:
        f"{LOGS}/chen/figure9.log",
    params:
        function="msdl.report.atom_figures:convergence",


rule chen:
    """Chen et al.'s two tables and nine figures."""
    input:
        outputs_of("chen_"),
