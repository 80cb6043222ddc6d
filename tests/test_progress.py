"""The fraction of a job that is done, and how the command shows it."""

import fcntl
import multiprocessing
import os
import pty
import re
import struct
import termios
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, redirect_stderr, suppress
from contextvars import copy_context
from threading import Event

import numba
import numpy as np
import pytest
from PIL import Image

import msdl
from msdl.cli import main
from msdl.commands import terminal
from msdl.commands.terminal import working
from msdl.denoisers import pipeline
from msdl.denoisers.recipe import Recipe
from msdl.denoisers.registry import METHODS
from msdl.denoisers.restraint import noise_in
from msdl.runtime.progress import reporting_to, share, steps
from msdl.runtime.threads import for_each, ordered_map, together
from tests.conftest import with_noise

quick = pytest.mark.quick
SHORTENED = {"multiscale-ksvd": {"iterations": 8, "patches": 500}, "octobos": {"iterations": 9}}
SHORTENED |= {"remd": {"imfs": 3}}
LABEL = "[1/2] {n} 100%s.png"


@pytest.fixture
def fractions():
    reported = []
    with reporting_to(reported.append):
        yield reported


def walk(count):
    list(steps(range(count)))


@quick
def test_nested_steps_divide_their_callers_share(fractions):
    for count in steps([2, 0, 3], weights=[2, 2, 6]):
        walk(count)
    assert fractions == pytest.approx([0.1, 0.2, 0.2, 0.4, 0.6, 0.8, 1, 1])
    assert fractions[-1] == 1


@quick
def test_a_share_is_of_what_is_left(fractions):
    with share(0.2):
        walk(2)
    with share(0):
        walk(1)
    with share(0.5):
        pass
    walk(2)
    walk(1)
    assert fractions == pytest.approx([0.1, 0.2, 0.2, 0.2, 0.2, 0.6, 0.8, 1, 1])


@quick
def test_a_loop_left_early_leaves_the_rest_to_its_caller(fractions):
    for number in steps(range(4)):
        if number == 1:
            break
    with suppress(ZeroDivisionError), share(0.8):
        [1 / number for number in steps([1, 0, 1])]
    walk(1)
    assert fractions == pytest.approx([0.25, 0.45, 1])


@quick
def test_a_loop_closed_late_disturbs_no_other(fractions):
    with share(0.5):
        next(abandoned := steps(range(10)))
    for _ in steps(range(2)):
        abandoned.close()
        walk(2)
    assert fractions == pytest.approx([0.5, 0.625, 0.75, 0.75, 0.875, 1, 1])


@quick
def test_items_may_lack_a_length_and_weights_may_be_zero(fractions):
    with share(0.5):
        assert list(steps(iter("ab"))) == ["a", "b"]
    letters = iter("ab")
    assert next(steps(letters, [1, 1])) + next(letters) == "ab"
    assert list(steps("ab", [0, 0])) == ["a", "b"]
    assert fractions == [0.25, 0.5, 0.5, 1, 1]


@quick
def test_without_a_listener_items_pass_straight_through():
    reported, letters = [], iter("ab")
    with reporting_to(reported.append):
        pass
    with share(0.5):
        assert next(steps(letters)) + next(letters) == "ab"
    assert not reported


@quick
@pytest.mark.parametrize(
    ("threads", "expected"), [(1, [0.25, 0.5, 0.5, 0.75, 1, 1]), (2, [0.5, 1])]
)
def test_pieces_of_a_map_are_steps(fractions, monkeypatch, threads, expected):
    monkeypatch.setenv("OMP_NUM_THREADS", str(threads))
    for_each(walk, [2, 2])
    assert fractions == expected


@quick
def test_a_thread_that_inherits_the_job_reports_nothing(fractions):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(copy_context().run, walk, 2).result()
    assert not fractions


@quick
def test_an_interrupted_map_drops_its_waiting_pieces(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    closed, begun = Event(), []
    results = ordered_map(lambda n: begun.append(n) or (n and closed.wait()), range(20))
    next(results)
    results.close()
    closed.set()
    for_each(lambda _: None, range(2))  # these wait behind whatever was not dropped
    assert len(begun) <= 3


@quick
def test_a_piece_may_start_a_map_of_its_own(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert list(ordered_map(lambda n: sum(ordered_map(abs, range(n))), [3, 4, 5])) == [3, 6, 10]


@quick
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_gets_threads_of_its_own(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    for_each(time.sleep, [0.01, 0.01])
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(together, [int, float]).get(30) == [0, 0]


def assert_steady(fractions, largest_jump=0.15):
    """Every piece of work reports, so a flat stretch is work that was given no share."""
    rises = np.diff([0, *fractions])
    assert fractions[-1] == 1
    assert 0 <= rises.min() <= rises.max() < largest_jump
    assert "0" * 8 not in "".join(str(int(rise > 0)) for rise in rises)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_advances_steadily(photo, fractions, method):
    recipe = Recipe.of(method, SHORTENED.get(method))
    noisy = with_noise(np.tile(photo[:, :32], (6, 1)), 20)
    pipeline.denoise(recipe, noisy, 20, pipeline.starting_model(recipe))
    assert_steady(fractions)


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("ksvd", {}),
        ("octobos", {"iterations": 9}),
        ("remd", {"imfs": 2}),
        ("remd", {"imfs": 2, "scheme": "proximal", "patches": 500}),
        ("epll", {"components": 4, "em_steps": 9, "generic_patches": 500}),
        ("hierarchical", {"generic_patches": 9000}),
        ("multiscale-ksvd", {"atoms": 16, "generic_iterations": 3, "generic_patches": 200}),
    ],
)
def test_learning_advances_steadily(photo, fractions, method, settings):
    msdl.learn([photo, photo.T], method, **settings)
    assert_steady(fractions)


@pytest.mark.parametrize("settings", [{}, {"masking": True}, {"method": "uoa"}])
def test_decomposing_advances_steadily(photo, fractions, settings):
    msdl.decompose(photo, imfs=2, **settings)
    assert_steady(fractions, 0.5 if "method" in settings else 0.25)


def test_adaptation_counts_for_less_in_a_larger_image(fractions, monkeypatch):
    monkeypatch.setattr(pipeline, "_run", lambda *_, **__: None)
    for height in steps([800, 2400]):
        pipeline.denoise(Recipe.of("ksvd"), np.empty((height, 1000)), 20, None)
    assert fractions == pytest.approx([1 / 2 / 2, 0.5, 0.5 + 1 / 4 / 2, 1])


def test_a_start_that_learns_nothing_takes_no_share(fractions):
    pipeline.starting_model(Recipe.of("multiscale-ksvd", {"start": "dct"}))
    assert not any(fractions)


@quick
@pytest.mark.parametrize(
    ("trusted", "peak", "lost", "ends"),
    [
        (True, 1e5, 1, [1]),
        (False, 1e5, 1, [0.5, 1]),
        (False, 0, 1, [0.9]),
        (False, 0, 14, [0.9, 1]),
    ],
)
def test_a_second_run_gets_half_if_it_is_foreseen(fractions, trusted, peak, lost, ends):
    noisy, reached = with_noise(np.full((32, 32), 100), 10), []
    noisy[0, 0] += peak

    def method(image):
        walk(1)
        reached.append(fractions[-1])
        return image - lost

    noise_in(noisy, 10, method, trusted)
    assert reached == pytest.approx(ends)


@pytest.fixture
def wait(monkeypatch):
    """Moves the only clock that the bar sees."""
    waits = [1e9]
    monkeypatch.setattr("tqdm.std.time", lambda: sum(waits))
    return waits.append


@contextmanager
def on_a_terminal(columns=100):
    """Afterwards the list holds what was written."""
    (ours, theirs), written = pty.openpty(), []
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24 * bool(columns), columns, 0, 0))
    with os.fdopen(theirs, "w", encoding="utf-8") as stream, os.fdopen(ours, "rb") as output:
        with redirect_stderr(stream):
            yield written
        print("END", file=stream, flush=True)
        while not written or "END" not in written[-1]:
            written.append(output.readline().decode())


def screen(written):
    """The lines that stay once carriage returns have acted."""
    lines = []
    for line in written:
        lines.append("")
        for text in line.rstrip("\n").split("\r"):
            lines[-1] = text + lines[-1][len(text) :]
    return [line.rstrip() for line in lines]


@quick
@pytest.mark.parametrize("columns", [100, 0])
def test_a_terminal_shows_a_bar_with_the_time_left_and_then_erases_it(wait, columns):
    with on_a_terminal(columns) as written, working(LABEL):
        for _ in steps(range(4)):
            wait(5)
    assert re.search(
        r"\r 25%\|█{5} {15}\| 00:05 elapsed, 00:15 left  " + re.escape(LABEL), written[0]
    )
    assert screen(written) == ["END"]


@quick
def test_a_long_label_neither_wraps_nor_hides_the_time_left(wait):
    with on_a_terminal(60) as written, working("a\nb\x1b" + "c" * 200):
        for _ in steps(range(2)):
            wait(1)
    assert "00:01 left  a?b?c" in written[0]
    assert max(map(len, written[0].split("\r"))) <= 60


@quick
def test_short_work_shows_nothing(wait):
    with on_a_terminal() as written, working(LABEL):
        for _ in steps(range(4)):
            wait(0.1)
    assert written == ["END\r\n"]


@quick
def test_a_log_gets_a_plain_line_now_and_then(wait, capsys):
    with working(LABEL):
        for _ in steps(range(32)):
            wait(1.25)
    lines = (f"{25 * n}%, 00:{10 * n} elapsed, 00:{40 - 10 * n:02} left" for n in (1, 2, 3, 4))
    assert capsys.readouterr().err == "".join(f"{LABEL}: {line}\n" for line in lines)


@pytest.mark.parametrize("compiling_step", [0, 1])
def test_compiling_gets_a_line_of_its_own_and_is_left_out_of_the_times(
    wait, monkeypatch, compiling_step
):
    monkeypatch.setattr(terminal._Compiling, "announced", False)
    with on_a_terminal() as written, working("x" * 50):
        for step in steps(range(4)):
            if step == compiling_step:
                wait(100)
                numba.njit(lambda: 0)()
            wait(1)
    notice, end = screen(written)
    assert re.fullmatch("msdl: compiling .* reuse them", notice)
    assert "00:02 elapsed, 00:02 left" in written[1]
    assert end == "END"


@pytest.mark.parametrize(
    "command", ["denoise -m dct -o out.png", "learn -o a.npz", "decompose -o d"]
)
def test_the_commands_show_their_progress(photo, tmp_path, monkeypatch, capsys, command):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(terminal, "_LOG_INTERVAL", 0)
    Image.fromarray(with_noise(photo, 15).clip(0, 255).astype(np.uint8)).save("in.png")
    assert main([*command.split(), "in.png"]) == 0
    assert re.search(r": [1-9]\d%, \S+ elapsed, [\d:]+ left\n", capsys.readouterr().err)
