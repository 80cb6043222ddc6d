localrules:
    all,
    chen,
    shen,
    audit,
    sweep,


rule chen:
    """Chen et al.'s two tables and nine figures."""
    input:
        target("chen"),


rule shen:
    """Shen et al.'s three tables and three figures."""
    input:
        target("shen"),


rule audit:
    """Print against regeneration."""
    input:
        target("audit"),


rule sweep:
    """The grid of a sweep's config."""
    input:
        target("sweep"),
