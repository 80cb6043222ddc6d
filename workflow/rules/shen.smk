COMPARED = ("gsm", "ksvd", "epll", "plow", "bm3d", "hierarchical")
BEYOND = ("dct", *COMPARED, "hybrid")
MIDDLE_SIGMA = min(SHEN["sigmas"], key=lambda sigma: abs(sigma - 25))
EIGHT = plain(PAPERS.names)("shen.table3_images")
AROUND_EIGHT = "shen.images" if {*EIGHT} <= {*PAPERS.names("shen.images")} else "shen.table3_images"


rule shen_table1:
    """Shen et al., Table 1: their method's PSNR on each image at each noise level."""
    input:
        scores("shen.images", SHEN["sigmas"], "hierarchical"),
    output:
        table("shen/table1"),
    log:
        f"{LOGS}/shen/table1.log",
    conda:
        ENVIRONMENT
    params:
        function="msdl.report.tables:by_image",
        note=PAPERS.note("shen"),
    script:
        "../scripts/table.py"


use rule shen_table1 as shen_table2 with:
    """Shen et al., Table 2: six methods' mean PSNR at each noise level."""
    input:
        scores("shen.images", SHEN["sigmas"], *COMPARED, *EXTRA),
    output:
        table("shen/table2"),
    log:
        f"{LOGS}/shen/table2.log",
    params:
        function="msdl.report.tables:by_method",
        title="Shen et al., Table 2",


use rule shen_table2 as shen_table3 with:
    """Shen et al., Table 3: their method against multiscale K-SVD, on eight images."""
    input:
        scores("shen.table3_images", SHEN["sigmas"], "multiscale-ksvd"),
        scores(AROUND_EIGHT, SHEN["sigmas"], "hierarchical", *EXTRA),
    output:
        table("shen/table3"),
    log:
        f"{LOGS}/shen/table3.log",
    params:
        title="Shen et al., Table 3",
        images=EIGHT,


rule measure_tree:
    """Split and code one image's patches with its adapted dictionary."""
    input:
        clean=images_at("shen.figure_images"),
        model=dictionary_at("shen.figure_images", SHEN["figure_sigma"], "hierarchical"),
    output:
        f"{WORK}/experiment/tree.npz",
    log:
        f"{LOGS}/experiment/tree.log",
    conda:
        ENVIRONMENT
    params:
        function="msdl.experiments.tree:structure",
        sigma=SHEN["figure_sigma"],
        settings=settings_at("adapt", "hierarchical"),
    script:
        "../scripts/experiment.py"


rule shen_figure1:
    """Shen et al., Figure 1: the framework, from a real quadtree and real atoms."""
    input:
        clean=images_at("shen.figure_images"),
        tree=rules.measure_tree.output[0],
    output:
        figure("shen/figure1"),
    log:
        f"{LOGS}/shen/figure1.log",
    conda:
        ENVIRONMENT
    params:
        function="msdl.report.shen_figures:framework",
        note=PAPERS.note("shen"),
    script:
        "../scripts/figure.py"


use rule shen_figure1 as shen_figure2 with:
    """Shen et al., Figure 2: the tree, and a real code's active subtree."""
    input:
        tree=rules.measure_tree.output[0],
    output:
        figure("shen/figure2"),
    log:
        f"{LOGS}/shen/figure2.log",
    params:
        function="msdl.report.shen_figures:active_subtree",


use rule shen_figure1 as shen_figure3 with:
    """Shen et al., Figure 3: six methods' results side by side."""
    input:
        images=before_and_after("shen.figure_images", SHEN["figure_sigma"], *COMPARED),
    output:
        figure("shen/figure3"),
    log:
        f"{LOGS}/shen/figure3.log",
    params:
        function="msdl.report.comparisons:side_by_side",
        title="Shen et al., Figure 3",


use rule shen_table2 as hybrid_table1 with:
    """Beyond the papers: eight methods' mean PSNR and SSIM on Shen's images."""
    input:
        scores("shen.images", SHEN["sigmas"], *BEYOND),
    output:
        table("hybrid/table1"),
    log:
        f"{LOGS}/hybrid/table1.log",
    params:
        title="Beyond the papers",
        with_ssim=True,


use rule shen_figure1 as hybrid_figure1 with:
    """Beyond the papers: quality against time."""
    input:
        cells=scores("shen.images", [MIDDLE_SIGMA], *BEYOND),
    output:
        figure("hybrid/figure1"),
    log:
        f"{LOGS}/hybrid/figure1.log",
    params:
        function="msdl.report.comparisons:quality_against_time",
        sigma=MIDDLE_SIGMA,


rule shen:
    """Shen et al.'s three tables and three figures."""
    input:
        outputs_of("shen_"),
