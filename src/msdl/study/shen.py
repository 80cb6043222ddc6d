"""The jobs behind Shen et al.'s tables and figures, and behind `hybrid`'s on the same images."""

from typing import Any

from msdl.study.replication import Outputs

COMPARED = ("gsm", "ksvd", "epll", "plow", "bm3d", "hierarchical")
_VIEWED = ("ksvd", "bm3d", "hierarchical", "hybrid")


def plan_shen(outputs: Outputs) -> None:
    config, images = outputs.config.shen, outputs.images("shen.images")
    runs = {
        method: {sigma: outputs.run(method, images, sigma) for sigma in config.sigmas}
        for method in ("dct", *COMPARED, "hybrid")
    }

    def cells(*methods: str) -> list[dict[str, Any]]:
        return [cell for method in methods for run in runs[method].values() for cell in run.cells]

    outputs.table("shen/table1", "by_image", cells("hierarchical"))
    outputs.table("shen/table2", "by_method", cells(*COMPARED), title="Shen et al., Table 2")

    eight = outputs.images("shen.table3_images")
    rival = [
        cell
        for sigma in config.sigmas
        for cell in outputs.run("multiscale-ksvd", eight, sigma).cells
    ]
    ours = [
        cell for cell in cells("hierarchical") if cell["image"] in {image.name for image in eight}
    ]
    if extra := tuple(image for image in eight if image not in images):
        ours += [
            cell
            for sigma in config.sigmas
            for cell in outputs.run("hierarchical", extra, sigma).cells
        ]
    outputs.table("shen/table3", "by_method", rival + ours, title="Shen et al., Table 3")

    shown = outputs.images("shen.figure_images")
    pictured = {method: outputs.run(method, shown, config.figure_sigma) for method in COMPARED}
    ours_pictured, recipe = pictured["hierarchical"], outputs.recipe("hierarchical")
    structure = outputs.experiment(
        "tree",
        "tree:structure",
        clean=ours_pictured.clean[0],
        model=ours_pictured.model and ours_pictured.model[0],
        sigma=config.figure_sigma,
        settings=recipe.settings["adapt"].model_dump(mode="json"),
    )
    outputs.figure(
        "shen/figure1", "shen_figures:framework", clean=ours_pictured.clean[0], tree=structure
    )
    outputs.figure("shen/figure2", "shen_figures:active_subtree", tree=structure)
    rows = [outputs.panels(pictured, index) for index in range(len(shown))]
    outputs.figure(
        "shen/figure3", "comparisons:side_by_side", title="Shen et al., Figure 3", rows=rows
    )

    everything = cells(*runs)
    outputs.table(
        "hybrid/table1", "by_method", everything, title="Beyond the papers", with_ssim=True
    )
    middle = sorted(config.sigmas, key=lambda sigma: abs(sigma - 25))[0]
    timed = [
        {key: cell[key] for key in ("method", "score")}
        for cell in everything
        if cell["sigma"] == middle
    ]
    outputs.figure("hybrid/figure1", "comparisons:quality_against_time", cells=timed, sigma=middle)
    viewed = {method: runs[method][middle] for method in _VIEWED}
    outputs.viewer += [outputs.panels(viewed, index) for index in range(len(images))]
