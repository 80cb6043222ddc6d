# What a stage reads, and with which settings, given its wildcards.


def images_in(images, noise=CLEAN, seed=0):
    if noise == CLEAN:
        return f"{WORK}/prepare/{images}"
    return f"{WORK}/noise/{images}/{noise}/seed{seed}"


@plain
def modes_of(method, variant, images, noise=CLEAN, seed=0):
    if "decompose" not in STUDY.variants.recipe(method, variant).method.stages:
        return []
    settings = STUDY.variants.settings_up_to("decompose", method, variant)
    return [f"{WORK}/decompose/{settings}/{images}/{noise}/seed{seed}"]


@plain
def shared_dictionary(method, variant):
    recipe = STUDY.variants.recipe(method, variant)
    if not (recipe.method.generic or recipe.training_set):
        return []
    settings = STUDY.variants.settings_up_to("pretrain", method, variant)
    settings = "shipped" if STUDY.uses_shipped(recipe) else settings
    return [f"{WORK}/pretrain/{recipe.method.name}/{settings}.npz"]


@plain
def dictionary_of(method, variant, images, noise, seed):
    """Each image's own if the method adapts, else the one that all share, if any."""
    if method in STUDY.own:
        return []
    recipe = STUDY.variants.recipe(method, variant)
    if "adapt" not in recipe.method.stages or recipe.training_set:
        return shared_dictionary(method, variant)
    settings = STUDY.variants.settings_up_to("adapt", method, variant)
    draw = f"{CLEAN}/seed0" if recipe.training == "oracle" else f"{noise}/seed{seed}"
    return [f"{WORK}/adapt/{recipe.method.name}/{settings}/{images}/{draw}"]


@plain
def start_of(method, variant):
    """Behind the front end a method adapts to each plane itself, so it reads no more than this."""
    if method in STUDY.own:
        return []
    if STUDY.variants.recipe(method, variant).training == "oracle":
        raise InputError(f"{method}: training 'oracle' needs grey images and known gaussian noise")
    return shared_dictionary(method, variant)


def choice(wildcards):
    """The method, and its variant or settings. A decomposition is remd's unless it says so."""
    variant = wildcards.get("variant") or wildcards.settings
    first = variant.partition(",")[0]
    return wildcards.get("method", first if first in METHODS else "remd"), variant


def draw(wildcards):
    return wildcards.set, wildcards.noise, wildcards.seed


@plain
def training_set(wildcards):
    """None, if the dictionary starts from a formula."""
    return filter(None, [STUDY.learns_from(STUDY.variants.recipe(*choice(wildcards)))])


def function_of(stage):
    return lambda wildcards: plain(STUDY.function)(stage, choice(wildcards)[0])


def settings_of(stage):
    return lambda wildcards: STUDY.dump(*choice(wildcards))[stage]


@plain
def sources_of(wildcards, own):
    return [
        tuple(image) for image in STUDY.sets.files(wildcards.set) if (image.kind == "own") == own
    ]


def to_prepare(images):
    sides = ([*filter(None, (v.shrink_to, config["shrink_to"]))] for v in images)
    return [(*image[:4], min(side, default=None)) for image, side in zip(images, sides)]


def shipped_file(wildcards):
    path = STUDY.variants.recipe(wildcards.method, "default").method.shipped_model
    return {"file": str(path.resolve().relative_to(PACKAGE)), "sha256": file_digest(path)}


def cost(stage, wildcards):
    fronted = not re.fullmatch(PLAIN_NOISE, wildcards.get("noise", ""))
    return STUDY.cost(stage, wildcards.get("method"), wildcards.set, fronted)


def doubling(request):
    """On each retry."""
    return lambda wildcards, attempt: math.ceil(request(wildcards)) * 2 ** (attempt - 1)


def memory(stage):
    """Python with its libraries and Numba's compiler, and two of Snakemake's own processes."""
    return doubling(lambda wildcards: 1000 + cost(stage, wildcards)[1])


def minutes(stage, start_up=2):
    return doubling(lambda wildcards: start_up + cost(stage, wildcards)[0] / 60)


def captioned(stem, caption, *suffixes):
    """The files of a table, figure or page. The first appears in Snakemake's report."""
    first, *others = (f"{ROOT}/{stem}.{suffix}" for suffix in suffixes)
    text = str(PROJECT / "workflow" / "report" / f"{caption}.rst")
    return [report(first, text, os.path.dirname(stem), labels={"name": stem}), *others]


def table(stem):
    return captioned(stem, "table", "csv", "md", "tex")


def figure(stem):
    return captioned(stem, "figure", "png", "pdf")


def cells_of(draws):
    return [f"{method}/{variant}/{draw}" for method, variant in STUDY.points for draw in draws]


def outputs_of(prefix):
    return [str(file) for r in workflow.rules if r.name.startswith(prefix) for file in r.output]


def refuse(message):
    return lambda wildcards: sys.exit(f"msdl: {message}")
