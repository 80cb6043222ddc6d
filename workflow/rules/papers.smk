# The files that the papers' tables and figures are made from. Images go by their key in the config.

PAPERS = plain(Papers)(STUDY, STUDY.config)
SHEN, CHEN, AUDIT = config["shen"], config["chen"], config["audit"]
SEED = config["seeds"][0]  # the draw that figures show
EXTRA = list(STUDY.own)  # users' methods, which join the tables that compare methods
UOA = "as-specified,emd=uoa"
set_at, variant_of = plain(PAPERS.set), plain(PAPERS.variant)


def draw_at(key, sigma=0):
    return set_at(key), noise_name(sigma) if sigma else CLEAN, SEED if sigma else 0


def images_at(key, sigma=0):
    return images_in(*draw_at(key, sigma))


def modes_at(key, sigma=0, variant="chen-figure"):
    return modes_of("remd", variant_of("remd", variant), *draw_at(key, sigma))[0]


def dictionary_at(key, sigma, method, variant="default"):
    return dictionary_of(method, variant_of(method, variant), *draw_at(key, sigma))[0]


def settings_at(stage, method, variant="default"):
    return STUDY.dump(method, variant_of(method, variant))[stage]


def cells_at(key, sigmas, methods, seeds, model="gaussian"):
    """`methods` are names, each perhaps with a variant, as in "ksvd chen-table"."""
    chosen = [(name.split()[0], variant_of(*name.split())) for name in methods]
    draws = [
        f"{set_at(key)}/{noise_name(sigma, model)}/seed{seed}" for sigma in sigmas for seed in seeds
    ]
    return [f"{method}/{variant}/{draw}" for method, variant in chosen for draw in draws]


def scores(key, sigmas, *methods, seeds=config["seeds"], model="gaussian"):
    return [f"{WORK}/score/{cell}.csv" for cell in cells_at(key, sigmas, methods, seeds, model)]


def before_and_after(key, sigma, *methods):
    denoised = [f"{WORK}/denoise/{cell}" for cell in cells_at(key, [sigma], methods, [SEED])]
    return [images_at(key), images_at(key, sigma), *denoised]
