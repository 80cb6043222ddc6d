"""The jobs behind Chen et al.'s tables and figures."""

from typing import Any

from msdl.study.graph import Ref
from msdl.study.planner import Images, Run
from msdl.study.replication import Outputs

MASKED = {"masking": True}
# Chen et al. give the three learning methods the same 20,000 patches.
_SAME_DATA: dict[str, dict[str, Any]] = {
    "ksvd": {"patches": 20_000},
    "octobos": {"patches": 20_000},
    "remd": MASKED,
}
TABLE_SETTINGS = {method: changes | {"training": "clean"} for method, changes in _SAME_DATA.items()}


def _table_runs(outputs: Outputs, images: Images, sigma: float) -> list[Run]:
    learners = (outputs.run(m, images, sigma, "chen-table", v) for m, v in TABLE_SETTINGS.items())
    return [outputs.run("bm3d", images, sigma), *learners]


def plan_tables(outputs: Outputs, key: str, sigmas: list[float]) -> None:
    """`key` has a place for the table's number."""
    images = outputs.images("chen.images")
    cells = [
        cell
        for sigma in sigmas
        for run in _table_runs(outputs, images, sigma)
        for cell in run.cells
    ]
    for number, metric in ((1, "psnr"), (2, "ssim")):
        outputs.table(
            key.format(number), "by_image_and_method", cells, metric=metric, number=number
        )


def _modes(outputs: Outputs, image: Ref, sigma: float, changes: dict[str, Any]) -> Ref:
    modes = outputs.planner.modes(outputs.recipe("remd", changes), image, sigma)
    assert modes
    return modes[0]


def _plan_decompositions(outputs: Outputs) -> None:
    config, planner = outputs.config.chen, outputs.planner
    clean = planner.clean(outputs.images("chen.clean_image"))
    settings = outputs.recipe("remd", MASKED).settings["decompose"].model_dump(mode="json")
    sifting = outputs.experiment(
        "sifting",
        "modes:sifting",
        masked=_modes(outputs, clean, 0, MASKED),
        unmasked=_modes(outputs, clean, 0, {"masking": False}),
        settings=settings,
    )
    outputs.figure("chen/figure1", "emd_figures:decomposition", sifting=sifting)

    subject = outputs.images("chen.noisy_image")
    original = planner.clean(subject)[0]

    def both(sigma: float) -> dict[str, Any]:
        noisy = planner.noisy(outputs.batch(subject, sigma))
        remd, uoa = (_modes(outputs, noisy, sigma, changes) for changes in (MASKED, {"emd": "uoa"}))
        return {"sigma": sigma, "remd": remd, "uoa": uoa}

    shown = both(config.noisy_sigma)
    outputs.figure("chen/figure2", "emd_figures:two_emds", clean=original, **shown)
    levels = [both(sigma) for sigma in config.noise_levels]
    robustness = outputs.experiment(
        "robustness",
        "modes:robustness",
        clean=original,
        levels=levels,
        shown=shown,
        patches=config.patches,
    )
    outputs.figure("chen/figure3", "emd_figures:robustness", measured=robustness)


def _plan_dictionaries(outputs: Outputs) -> None:
    config, planner = outputs.config.chen, outputs.planner
    clean = planner.clean(outputs.images("chen.clean_image"))
    inputs = {
        "clean": clean[0],
        "decomposed": _modes(outputs, clean, 0, MASKED),
        "size": config.atom_size,
        "patches": config.patches,
        "settings": outputs.recipe("remd").settings["adapt"].model_dump(mode="json"),
    }
    for number, name in ((4, "refined"), (5, "tolerant")):
        measured = outputs.experiment(name, f"atoms:{name}", **inputs)
        outputs.figure(f"chen/figure{number}", f"atom_figures:{name}", measured=measured)
    training = planner.catalogue.find(outputs.config.training_images, "training_images")
    names = [image.name for image in training]
    outputs.figure(
        "chen/figure6", "comparisons:training_images", images=planner.clean(training), names=names
    )
    outputs.experiment(
        "transfer",
        "atoms:transfer",
        model=planner.pretrained(outputs.recipe("remd", TABLE_SETTINGS["remd"])),
        images=planner.clean(outputs.images("chen.images")),
        patches=config.patches,
    )


def _plan_denoising_figures(outputs: Outputs) -> None:
    curves = []
    for number, (_, sigma) in ((7, outputs.config.chen.figure7), (8, outputs.config.chen.figure8)):
        image = outputs.images(f"chen.figure{number}")
        runs = {"bm3d": outputs.run("bm3d", image, sigma)}
        runs |= {
            m: outputs.run(m, image, sigma, "chen-figure", changes)
            for m, changes in _SAME_DATA.items()
        }
        panels = outputs.panels(runs, 0)
        outputs.viewer.append(panels)
        title = f"Chen et al., Figure {number}"
        outputs.figure(
            f"chen/figure{number}", "comparisons:side_by_side", title=title, rows=[panels]
        )
        for scheme in ("proximal", "printed"):
            runs[scheme] = outputs.run(
                "remd", image, sigma, f"{scheme}-scheme", MASKED | {"scheme": scheme}
            )
        models = {name: run.model[0] for name, run in runs.items() if run.model}
        curves.append(
            {"name": panels["name"], "sigma": sigma, "noisy": panels["noisy"], "models": models}
        )
    octobos = outputs.recipe("octobos", _SAME_DATA["octobos"]).settings["adapt"].model_dump()
    convergence = outputs.experiment(
        "convergence", "convergence:objectives", cases=curves, octobos=octobos
    )
    outputs.figure("chen/figure9", "atom_figures:convergence", measured=convergence)


def plan_chen(outputs: Outputs) -> None:
    plan_tables(outputs, "chen/table{}", outputs.config.chen.sigmas)
    _plan_decompositions(outputs)
    _plan_dictionaries(outputs)
    _plan_denoising_figures(outputs)
