import pytest
from hypothesis import given
from hypothesis import strategies as st
from msdl.study.plan import Plan
from PIL import Image

from msdl.runtime.errors import InputError
from msdl.study.config import read_yaml
from tests.conftest import REPOSITORY

GRID = {"images": "camera", "sigmas": 10, "methods": "dct"}


def plan(**config):
    return Plan.of(config, REPOSITORY)


def jobs(rule="", **changes):
    outputs = (job.outputs[0] for job in plan(**GRID | changes).planner.graph.jobs.values())
    return {output for output in outputs if f"/work/{rule}" in output}


def test_a_config_as_people_type_it(tmp_path):
    typed = (
        "\ufeffimages: camera\r\nsigmas: [10, 10.0, 1e1]\r\nseeds: 0\r\n"
        "methods:\r\n  K-SVD: {atoms: [1.28e2, 128], gain: 115e-2}\r\n  BM3D:\r\n"
    )
    (tmp_path / "a.yaml").write_bytes(typed.encode())
    assert jobs(**read_yaml(tmp_path / "a.yaml")) == jobs(
        methods={"ksvd": {"atoms": 128}, "bm3d": {}}
    )


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"shen": {"sigma": [5]}}, "'shen.sigma'; did you mean 'shen.sigmas'"),
        ({"chen": {"patches": "many"}}, "chen.patches: "),
        ({"settings": {"remd": {"sift": 2}}}, "did you mean 'settings.remd.sifts'"),
        ({"audit": {"variants": "no-mask"}}, "did you mean 'audit.variants.no-masks'"),
        (GRID | {"seed": 1}, "did you mean 'seeds'"),
        (GRID | {"sigmas": [True]}, "sigmas.0: expected a number"),
        (GRID | {"images": "lenna"}, "did you mean 'lena'"),
        (GRID | {"methods": "kvsd"}, "did you mean 'ksvd'"),
        (GRID | {"methods": ["ksvd", "K-SVD"]}, "twice"),
        (GRID | {"methods": {"ksvd": {"atom": 1}}}, "did you mean 'methods.ksvd.atoms'"),
        (GRID | {"methods": {"ksvd": {"atoms": []}}}, "empty list"),
        (GRID | {"methods": {"mine": {"function": "absent.py:f"}}}, "file that exists"),
        (GRID | {"study": "reference"}, "snapshot"),
        (GRID | {"study": "../up"}, "study: "),
        (GRID | {"seeds": list(range(1000)), "sigmas": list(range(1, 100))}, "99,000 cells"),
    ],
)
def test_mistakes_are_named(config, message):
    with pytest.raises(InputError, match=message):
        plan(**config)


def test_colliding_names_are_both_given(tmp_path):
    for name in ("a.png", "A.tif"):
        Image.new("L", (32, 32)).save(tmp_path / name)
    with pytest.raises(InputError, match=r"A\.tif.*a\.png"):
        jobs(images=str(tmp_path))


@given(st.lists(st.floats(1, 99), min_size=1, max_size=3), st.lists(st.integers(0, 9), min_size=1))
def test_a_wider_grid_keeps_every_job(sigmas, seeds):
    narrow = jobs(sigmas=sigmas[0], seeds=seeds[0], methods="ksvd")
    methods = {"dct": None, "ksvd": {"atoms": [64, 256]}}
    assert narrow < jobs(sigmas=sigmas, seeds=seeds, methods=methods, images=["coins", "camera"])


def test_cells_share_what_they_can():
    methods = {"hierarchical": {"coding_lambda": [3, 4, 5]}, "remd": {"atoms": [128, 256]}}
    counts = [
        len(jobs(rule, methods=methods)) for rule in ("noise", "decompose", "adapt", "denoise")
    ]
    assert counts == [1, 1, 3, 5]


def test_a_score_on_a_training_image_is_an_oracle():
    config = GRID | {"images": ["boat", "lena"], "methods": {"ksvd": {"training": "clean"}}}
    variants = {cell["image"]: cell["variant"] for cell in plan(**config).planner.cells.values()}
    assert variants == {"boat": "training=clean,oracle", "lena": "training=clean"}


def test_printed_values_reach_the_verdicts_alone():
    planned = plan().planner.graph.jobs
    assert [key for key, job in planned.items() if ",34.97" in job.spec] == ["verdicts"]
    outputs = [output for job in planned.values() for output in job.outputs]
    assert sum(path.endswith(".tex") and "/audit/" not in path for path in outputs) == 5 + 1
    assert sum(path.endswith(".pdf") for path in outputs) == 12 + 1


def test_only_the_paper_study_can_be_frozen():
    with pytest.raises(InputError, match="paper study alone"):
        plan(shrink_to=64).files("freeze")
