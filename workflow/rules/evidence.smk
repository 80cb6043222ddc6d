# The measurements that claims are judged on, beside the scores: one table each, by image.

SHEN_EIGHT, CHEN_EIGHT = "audit.shen_images", "audit.chen_images"
NOISY_EIGHT = CHEN_EIGHT, AUDIT["sigma"]


rule evidence_tree:
    """Shen's quadtree, atoms and codes."""
    input:
        clean=[images_at(SHEN_EIGHT)],
        models=[dictionary_at(SHEN_EIGHT, AUDIT["sigma"], "hierarchical")],
    output:
        f"{WORK}/evidence/tree.csv",
    log:
        f"{LOGS}/evidence/tree.log",
    conda:
        ENVIRONMENT
    resources:
        runtime=doubling(lambda w: 15),
    params:
        function="msdl.experiments.tree:evidence",
        sigma=AUDIT["sigma"],
        settings=settings_at("adapt", "hierarchical"),
    script:
        "../scripts/evidence.py"


rule evidence_race:
    """Online learning against K-SVD, in time to equal quality."""
    input:
        clean=[images_at(SHEN_EIGHT)],
    output:
        f"{WORK}/evidence/race.csv",
    log:
        f"{LOGS}/evidence/race.log",
    conda:
        ENVIRONMENT
    resources:
        runtime=doubling(lambda w: 15),
    params:
        function="msdl.experiments.race:evidence",
        patches=CHEN["patches"],
    script:
        "../scripts/evidence.py"


use rule evidence_race as evidence_raw with:
    """Both EMDs' raw dictionaries, with and without noise."""
    input:
        clean=[images_at(CHEN_EIGHT)],
        remd=[modes_at(CHEN_EIGHT, sigma) for sigma in (0, *CHEN["sigmas"])],
        uoa=[modes_at(CHEN_EIGHT, sigma, UOA) for sigma in (0, *CHEN["sigmas"])],
    output:
        f"{WORK}/evidence/raw.csv",
    log:
        f"{LOGS}/evidence/raw.log",
    params:
        function="msdl.experiments.modes:raw_errors",


use rule evidence_race as evidence_atoms with:
    """The refined and tolerance dictionaries against the DCT."""
    input:
        clean=[images_at(CHEN_EIGHT)],
        decomposed=[modes_at(CHEN_EIGHT)],
    output:
        f"{WORK}/evidence/atoms.csv",
    log:
        f"{LOGS}/evidence/atoms.log",
    params:
        function="msdl.experiments.atoms:evidence",
        size=CHEN["atom_size"],
        settings=settings_at("adapt", "remd"),


use rule evidence_race as evidence_transfer with:
    """The training images' dictionaries on other images."""
    input:
        model=shared_dictionary("remd", variant_of("remd", "chen-table"))[0],
        images=[images_at(CHEN_EIGHT)],
    output:
        f"{WORK}/evidence/transfer.csv",
    log:
        f"{LOGS}/evidence/transfer.log",
    params:
        function="msdl.experiments.atoms:transfer",


rule evidence_separation:
    """How each reading of the robust EMD separates scales and noise."""
    input:
        originals=[images_at(CHEN_EIGHT)],
        clean=[modes_at(CHEN_EIGHT)],
        noisy=[modes_at(*NOISY_EIGHT)],
        unmasked=[modes_at(*NOISY_EIGHT, "no-masks")],
        strict=[modes_at(*NOISY_EIGHT, "strict-sifting")],
        printed_widths=[modes_at(*NOISY_EIGHT, "printed-widths")],
        fixed_window=[modes_at(*NOISY_EIGHT, "fixed-window")],
        printed_mask=[modes_at(*NOISY_EIGHT, "printed-mask")],
        plain_printed=[modes_at(CHEN_EIGHT, 0, "no-masks,widths=printed,windows=fixed")],
        literal=[modes_at(*NOISY_EIGHT, "literal")],
    output:
        f"{WORK}/evidence/separation.csv",
    log:
        f"{LOGS}/evidence/separation.log",
    conda:
        ENVIRONMENT
    params:
        function="msdl.experiments.modes:separation",
    script:
        "../scripts/evidence.py"


use rule evidence_separation as evidence_convergence with:
    """The proximal scheme's objective against OCTOBOS's."""
    input:
        noisy=[images_at(*NOISY_EIGHT)],
        proximal=[dictionary_at(*NOISY_EIGHT, "remd", "proximal-scheme")],
        printed=[dictionary_at(*NOISY_EIGHT, "remd", "printed-scheme")],
    output:
        f"{WORK}/evidence/convergence.csv",
    log:
        f"{LOGS}/evidence/convergence.log",
    resources:
        runtime=doubling(lambda w: 15),
    params:
        function="msdl.experiments.convergence:evidence",
        octobos=settings_at("adapt", "octobos", "chen-figure"),
