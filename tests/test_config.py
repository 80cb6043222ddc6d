"""Configs as people type them, and the names of sets and variants."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from msdl.denoisers.recipe import Recipe
from msdl.denoisers.registry import METHODS
from msdl.noise.models import noise_name, parse_noise
from msdl.runtime.errors import InputError
from msdl.study.names import path_name, spell_value
from msdl.study.replication import Papers
from msdl.study.study import Study
from msdl.study.variants import Variants
from tests.conftest import REPOSITORY

pytestmark = pytest.mark.quick
GRID = "images: camera\nsigmas: 10\nmethods: dct\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, *assignments):
        (tmp_path / "grid.yaml").write_bytes(text.encode())
        return Study(REPOSITORY, [tmp_path / "grid.yaml"], assignments, {})

    return run


def papers(study):
    return Papers(study, study.config)


def own_settings(study):
    return [repr(point.settings) for point in study.points.values()]


def blank_images(folder, names):
    folder.mkdir(exist_ok=True)
    for name in names:
        Image.new("L", (32, 32)).save(folder / name)


def test_a_config_saved_on_windows_with_numbers_in_any_spelling(load):
    study = load(
        "\ufeffimages: camera\r\nsigmas: [10, 10.0, 1e1, 025]\r\nseeds: 010\r\n"
        "methods:\r\n  K-SVD: {atoms: [1.28e2, 0128], gain: 115e-2}\r\n  BM3D:\r\n"
    )
    assert (study.config.sigmas, study.config.seeds) == ([10, 25], [10])
    assert list(study.points) == [("ksvd", "atoms=128"), ("bm3d", "default")]


@pytest.mark.parametrize("name", ["2024_01", "007", "1.50", "1e3", "no", "2024-01-05", "12:30"])
def test_a_folders_name_stays_text(load, tmp_path, name):
    blank_images(tmp_path / name, ["a.png"])
    for study in (load(GRID.replace("camera", name)), load(GRID, f"images={name}")):
        assert study.sets.find(study.config.images, "images")[0].file == f"{name}/a.png"


def test_a_users_settings_arrive_as_typed_from_a_file_and_from_the_command_line(load):
    method = "{mine: {function: 'a.py:f', a: false, b: 0.7, c: 1.0, d: 1, e: '1', f: 1e-3, g: 025}}"
    expected = [repr({"a": False, "b": 0.7, "c": 1.0, "d": 1, "e": "1", "f": 0.001, "g": 25})]
    assert own_settings(load(GRID.replace("dct", method))) == expected
    assert own_settings(load(GRID, f"methods={method}")) == expected


def test_a_row_and_a_column_are_two_variants(load):
    method = "{mine: {function: 'a.py:f', taps: [[[1, 2, 1]], [[1], [2], [1]], [1, 2, 1]]}}"
    assert len(own_settings(load(GRID.replace("dct", method)))) == 3


values = st.recursive(
    st.sampled_from([None, True, 1, 1.0, 2, "1", "True", "null", "1x2", "[1]", '"1"', "a,b=c", ""]),
    lambda inner: st.lists(inner, max_size=2),
    max_leaves=3,
)


@given(st.lists(values, min_size=30, max_size=60))
def test_different_values_never_share_a_label_or_a_path(drawn):
    distinct = {repr(value): value for value in drawn}.values()
    paths = {path_name(f"k={spell_value(value)}") for value in distinct}
    assert len(paths) == len(distinct)
    assert not {*"".join(paths)} & {*"/{}, '\""}


def test_auto_is_accepted_wherever_it_is_shown(load):
    for method in METHODS.values():
        for stage, (_, kind) in method.stages.items():
            for name in (name for name, f in kind.model_fields.items() if f.default is None):
                assert Recipe.of(method.name, {f"{stage}.{name}": "auto"}) == Recipe.of(method.name)
    study = load(GRID.replace("dct", "{bm3d: {threshold: [auto, 3]}}"))
    shown = {point.variant: point.columns["threshold"] for point in study.points.values()}
    assert shown == {"default": "auto", "threshold=3": 3}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("shen: {sigma: [5]}", "'shen.sigma'; did you mean 'shen.sigmas'"),
        ("chen: {patches: many}", "chen.patches: "),
        ("settings: {remd: {sift: 2}}", "did you mean 'settings.remd.sifts'"),
        ("audit: {variants: no-mask}", "did you mean 'audit.variants.no-masks'"),
        (GRID + "seed: 1", "did you mean 'seeds'"),
        (GRID + "sigmas: 5", "line 4 repeats 'sigmas'"),
        (GRID.replace("10", "[true]"), "sigmas.0: .*number"),
        (GRID.replace("camera", "lenna"), "did you mean 'lena'"),
        (GRID.replace("dct", "kvsd"), "did you mean 'ksvd'"),
        (GRID.replace("dct", "[ksvd, K-SVD]"), "twice"),
        (GRID.replace("dct", "{ksvd: {atom: 1}}"), "did you mean 'methods.ksvd.atoms'"),
        (GRID.replace("dct", "{ksvd: {atoms: auto}}"), "methods.ksvd.atoms: "),
        (GRID.replace("dct", "{ksvd: {atoms: []}}"), "empty list"),
        (GRID + "study: reference", "snapshot"),
        (GRID + "study: ../up", "study: "),
        (GRID.replace("10", str([*range(1, 100)])) + f"seeds: {[*range(1000)]}", "99,000 cells"),
    ],
)
def test_mistakes_are_named(load, text, message):
    with pytest.raises(InputError, match=message):
        replication = papers(load(text))
        replication.audited(), replication.note()


def test_colliding_names_are_both_given(load, tmp_path):
    blank_images(tmp_path / "photos", ["a.png", "A.tif"])
    with pytest.raises(InputError, match=r"A\.tif.*a\.png"):
        load(GRID.replace("camera", "photos"))


def test_a_new_file_disturbs_one_small_part_of_its_folder(load, tmp_path):
    before = set()
    for count in range(1, 70):
        blank_images(tmp_path / "photos", [f"{count}.png"])
        sets = load(GRID.replace("camera", "photos")).sets
        parts = {(part, *(image.name for image in sets[part])) for part in sets.parts("photos")}
        assert sorted(int(name) for part in parts for name in part[1:]) == [*range(1, count + 1)]
        assert sum(len(part) - 1 for part in parts - before) <= 16
        before = parts
    assert len(parts) <= 9
    assert [image.file for image in sets["33"]] == ["photos/33.png"]


def test_a_users_house_is_not_the_benchmarks(load, tmp_path):
    blank_images(tmp_path / "mine", ["house.png"])
    sets = load(GRID.replace("camera", "mine")).sets
    (part,) = sets.parts("mine")
    assert (sets[part][0].kind, sets["house"][0].kind) == ("own", "benchmark")


@given(
    st.fixed_dictionaries(
        {},
        optional={
            "leaf_weight": st.floats(1e-9, 1e9),
            "pretrain.leaf_weight": st.sampled_from([0.25, 0.5]),
            "denoise.leaf_weight": st.sampled_from([0.25, 0.5]),
            "branching": st.lists(st.integers(1, 9), min_size=1, max_size=3),
            "refit": st.booleans(),
            "steps": st.sampled_from(["auto", 3]),
            "quadtree": st.sampled_from(["none", "noise-aware"]),
        },
    )
)
def test_a_variants_name_says_exactly_what_it_runs(settings):
    name, recipe = (
        Variants([]).name("hierarchical", settings, ""),
        Recipe.of("hierarchical", settings),
    )
    reader = Variants([])
    if len(name) < 100:
        assert reader.recipe("hierarchical", name) == recipe
        learnt = reader.recipe("hierarchical", reader.settings_up_to("adapt", "hierarchical", name))
        assert [*learnt.settings.values()][:2] == [*recipe.settings.values()][:2]
    assert (name == "default") == (recipe == Recipe.of("hierarchical"))


@given(st.floats(0.01, 1000))
def test_a_noises_name_keeps_its_sigma(sigma):
    assert parse_noise(noise_name(sigma)) == ("gaussian", sigma)
    assert noise_name(math.ceil(sigma)) == f"gaussian{math.ceil(sigma)}"


def test_a_score_on_a_training_image_is_an_oracle(load):
    study = load(GRID)
    labels = [study.labels("ksvd", "training=clean", name)["variants"] for name in ("boat", "lena")]
    assert labels == [["training=clean,oracle"], ["training=clean"]]
    assert study.labels("epll", "default", "test_001")["variants"] == ["oracle"]


def test_a_changed_study_says_so_in_its_labels_and_captions(load):
    assert papers(load("study: paper")).note() == ""
    changed = papers(load("{settings: {remd: {sifts: 2}}, shen: {images: [house]}, corpus: boat}"))
    assert changed.variant("remd", "chen-table") == "chen-table,sifts=2"
    assert changed.note("chen") == "Changed from the paper study: remd with sifts=2; corpus."
    assert changed.note("shen") == "Changed from the paper study: corpus; shen.images."
    assert changed.study.labels("hierarchical", "default", "house")["variants"] == ["corpus=boat"]


def methods(load, text):
    return load(GRID.replace("dct", text))


def test_a_named_variant_sets_coupled_settings_and_others_are_swept_on_it(load):
    tree = "{method: hierarchical, branching: [64, 2, 2], node_atoms: [1, 1, 1], rounds: [2, 4]}"
    study = methods(load, f"{{deep: {tree}, hierarchical: }}")
    assert [variant for _, variant in study.points] == ["deep,rounds=2", "deep,rounds=4", "default"]
    stages = study.dump("hierarchical", "deep,rounds=4")
    assert (stages["pretrain"]["node_atoms"], stages["adapt"]["rounds"]) == ([1, 1, 1], 4)


@pytest.mark.parametrize(
    ("text", "variant", "expected"),
    [
        ("shen-literal", "shen-literal", (True, 3)),
        ("{literal: {method: hierarchical}}", "literal", (True, 3)),
        ("{hierarchical: {variant: literal}}", "literal", (True, 3)),
        (
            "{hierarchical: {variant: literal, coding_lambda: 2}}",
            "literal,coding_lambda=2",
            (True, 2),
        ),
        ("{mine: {method: hierarchical, variant: no-refit, steps: 3}}", "mine", (False, 1.65)),
        ("{literal: {method: hierarchical, refit: false}}", "literal", (False, None)),
    ],
)
def test_shipped_variants_are_asked_for_by_name(load, text, variant, expected):
    study = methods(load, text)
    assert list(study.points) == [("hierarchical", variant)]
    denoising = study.dump("hierarchical", variant)["denoise"]
    assert (denoising["refit"], denoising["coding_lambda"]) == expected


def test_a_trees_depth_can_be_swept(load):
    study = methods(load, "{hierarchical: {branching: [[256], [128, 2], [64, 2, 2]]}}")
    shapes = [study.dump(*point)["pretrain"]["node_atoms"] for point in study.points]
    assert shapes == [[2], [2, 1], [2, 1, 1]]


def test_a_setting_is_swept_where_its_scheme_uses_it(load):
    for scheme in ("scheme: proximal", "coder: threshold"):
        assert len(methods(load, f"{{remd: {{alpha: [50, 150], {scheme}}}}}").points) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("methods: {remd: {alpha: [50, 150]}}", "alpha has no effect when scheme is omp and coder"),
        ("methods: {remd: {mask_period: [1, 2]}}", "when masking is False"),
        ("methods: {ksvd: {clean_sparsity: [4, 6]}}", "when training is noisy"),
        ("methods: {hierarchical: {branching: [64], node_atoms: [2, 1]}}", "node_atoms needs as"),
        ("methods: {hierarchical: {branching: [900, 4]}}", "5400 atoms"),
        ("methods: {hierarchical: {branching: [8, 2, 2], patch_size: 6}}", "cannot be halved"),
        ("methods: {litral: {method: hierarchical}}", "did you mean 'literal'"),
        ("methods: {bm3d: {method: dct, atoms: 64}}", "unlike any method"),
        ("methods: {ksvd: {variant: chen-tabel}}", "did you mean 'chen-table'"),
        ("methods: dct\nnoise: pink", "one of gaussian, clipped"),
        ("methods: dct\npairs: photos", "noisy: PATH"),
        ("methods: dct\nmetrics: ['a.py:f', 'b.py:f']", "column 'f' already"),
        ("methods: dct\nmetrics: 'a.py:seed'", "column 'seed' already"),
    ],
)
def test_a_sweep_that_cannot_tell_anything_is_refused_at_once(load, text, message):
    with pytest.raises(InputError, match=message):
        load(f"images: camera\nsigmas: 10\n{text}")


def test_standard_sets_go_by_name_in_any_case_and_a_folder_comes_first(load, tmp_path):
    names = "[Set12, BSD68, cbsd68, Kodak24, McMaster, PolyU]"
    groups = load(GRID.replace("camera", names) + "pairs: PolyU").benchmark.groups()
    assert [len(group["images"]) for group in groups] == [12, 68, 68, 24, 18, 100, 100]
    assert [(group["set"], group["real"]) for group in groups[-2:]] == [
        ("polyu", v) for v in (0, 1)
    ]
    blank_images(tmp_path / "set12", ["a.png", "b.png"])
    assert load(GRID.replace("camera", "set12")).benchmark.images == ["a", "b"]


def test_pairs_need_a_twin_of_the_same_size(load, tmp_path):
    config = "methods: dct\npairs: {noisy: shots, clean: means}"
    blank_images(tmp_path / "shots", ["a.jpg", "b.jpg"])
    blank_images(tmp_path / "means", ["a.png", "B.png"])
    assert load(config).benchmark.draws() == ["shots/real/seed0"]
    Image.new("L", (32, 40)).save(tmp_path / "means/a.png")
    with pytest.raises(InputError, match="differ in size"):
        load(config)
    blank_images(tmp_path / "shots", ["c.jpg"])
    with pytest.raises(InputError, match=r"c\.jpg' has no file of its name"):
        load(config)
