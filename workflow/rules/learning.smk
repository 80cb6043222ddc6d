rule decompose:
    """Split each image into its IMFs and residue."""
    input:
        images=lambda w: images_in(*draw(w)),
    output:
        directory(f"{WORK}/decompose/{{settings}}/{DRAW}"),
    log:
        f"{LOGS}/decompose/{{settings}}/{DRAW}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory("decompose"),
        runtime=minutes("decompose"),
    params:
        function=function_of("decompose"),
        settings=settings_of("decompose"),
    script:
        "../scripts/decompose.py"


rule shipped_model:
    """Take a method's generic dictionary from the package."""
    output:
        f"{WORK}/pretrain/{{method}}/shipped.npz",
    log:
        f"{LOGS}/pretrain/{{method}}/shipped.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        model=shipped_file,
    script:
        "../scripts/shipped_model.py"


rule pretrain:
    """Learn one dictionary from clean images."""
    input:
        images=lambda w: [images_in(name) for name in training_set(w)],
        modes=lambda w: [path for name in training_set(w) for path in modes_of(*choice(w), name)],
    output:
        f"{WORK}/pretrain/{{method}}/{{settings,(?!shipped)[^/]+}}.npz",
    log:
        f"{LOGS}/pretrain/{{method}}/{{settings}}.log",
    priority: 10
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(lambda w: 3500),
        runtime=doubling(lambda w: METHODS[w.method].pretraining_minutes),
    params:
        function=function_of("pretrain"),
        settings=settings_of("pretrain"),
    script:
        "../scripts/pretrain.py"


rule adapt:
    """Learn a dictionary for each image, from that image."""
    input:
        images=lambda w: images_in(*draw(w)),
        modes=lambda w: modes_of(*choice(w), *draw(w)),
        start=lambda w: shared_dictionary(*choice(w)),
    output:
        directory(f"{WORK}/adapt/{{method}}/{{settings}}/{DRAW}"),
    log:
        f"{LOGS}/adapt/{{method}}/{{settings}}/{DRAW}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory("adapt"),
        runtime=minutes("adapt"),
    params:
        function=function_of("adapt"),
        settings=settings_of("adapt"),
    script:
        "../scripts/adapt.py"
