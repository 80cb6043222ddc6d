"""Raw images, from local folders and from a loopback server that misbehaves."""

import hashlib
import io
import threading
import time
import zipfile
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from msdl.runtime.errors import InputError
from msdl.study import downloads
from msdl.study.catalogue import Source, read_sources
from tests.conftest import REPOSITORY

pytestmark = pytest.mark.quick
COMMIT = "c0ffee" * 6 + "1234"
HEADER = "name\tfile\tsha256\turl\tsecond_url"


def content(name):
    return f"the raw image {name}".encode()


def checksum(name):
    return hashlib.sha256(content(name)).hexdigest()


class Handler(BaseHTTPRequestHandler):
    """A path's first part is how it misbehaves, and its last the image's name."""

    def do_GET(self):
        _, fault, *_, name = self.path.split("/")
        self.server.requests[self.path] += 1
        status, wait, body = 404 if fault == "gone" else 200, None, content(name)
        if name == f"{COMMIT}.zip":
            with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
                for member in map(str, range(40)):
                    archive.writestr(f"repo-{COMMIT}/set/{member}", content(member))
            body = file.getvalue()
        elif fault in ("blocked", "busy") or self.server.requests[self.path] == 1:
            refusals = {"blocked": (429, 1800), "busy": (429, None), "wait": (429, 1)}
            status, wait = (refusals | {"flaky": (503, None)}).get(fault, (status, None))
        self.send_response(status)
        self.send_header("Content-Length", len(body))
        if wait:
            self.send_header("Retry-After", wait)
        self.end_headers()
        self.wfile.write({"cut": body[:5], "wrong": body[::-1]}.get(fault, body))


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(downloads.RETRY, "backoff_factor", 0.001)
    for name, value in {"no_proxy": "127.0.0.1", "MSDL_MIRROR": "mirror"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests, running.url = Counter(), f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        yield running
        running.shutdown()


def obtain(server, **places):
    sources = [
        Source(
            n, "benchmark", f"set/{n}.png", checksum(n), [f"{server.url}/{p}/{n}" for p in paths]
        )
        for n, paths in places.items()
    ]
    assert [path.read_bytes() for path in downloads.obtain(sources)] == [*map(content, places)]


@pytest.mark.parametrize("fault", ["gone", "cut", "wrong"])
def test_a_bad_download_loses_no_other_file_and_the_second_url_serves(server, tmp_path, fault):
    with pytest.raises(InputError, match=r"1 raw image\(s\): set/b\.png"):
        obtain(server, a=["good"], b=[fault])
    assert [file.name for file in tmp_path.rglob("*") if file.is_file()] == [checksum("a")]
    obtain(server, a=["good"], b=[fault, "good"])
    assert server.requests["/good/a"] == 1


def test_a_refusal_is_retried_when_the_host_says(server):
    started = time.monotonic()
    obtain(server, a=["wait"], b=["flaky"])
    assert time.monotonic() - started >= 1
    assert server.requests == {"/wait/a": 2, "/flaky/b": 2}


@pytest.mark.parametrize("fault", ["blocked", "busy"])
def test_a_host_that_keeps_refusing_is_left_alone_and_its_archive_serves(server, fault):
    obtain(server, **{str(n): [f"{fault}/repo/{COMMIT}/set"] for n in range(40)})
    assert server.requests.pop(f"/{fault}/repo/archive/{COMMIT}.zip") == 1
    assert len(server.requests) <= 4


def test_every_listed_file_has_an_archive():
    sources = read_sources(REPOSITORY / "data/sources.tsv")
    assert all(downloads.in_archive(url) for source in sources.values() for url in source.urls)
    assert downloads.in_archive(sources["house"].urls[0]) == (
        "https://github.com/cszn/DnCNN/archive/e93b27812d3ff523a3a79d19e5e50d233d7a8d0a.zip",
        "testsets/Set12/02.png",
    )


@pytest.mark.parametrize("place", ["data/raw/a.png", "data/raw/set/a.png", "mirror/set/a.png"])
def test_local_files_are_checked_used_and_kept(server, place):
    Path(place).parent.mkdir(parents=True)
    Path(place).write_bytes(content("a"))
    obtain(server, a=["gone"])
    Path(place).write_bytes(b"another picture")
    with pytest.raises(InputError, match="wrong SHA-256"):
        obtain(server, a=["gone"])
    obtain(server, a=["good"])
    assert Path(place).read_bytes() == b"another picture"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"name,file,sha256,url\na,a.png,{'0' * 64},", "line 2: expected tab-separated columns"),
        (f"{HEADER}\na\ta.png", "line 2: '' is not a valid sha256"),
        (f"{HEADER}\na\t../a.png\t{'0' * 64}", "not a valid file"),
        (f"{HEADER}\na\ta.png\t{'0' * 64}\twww", "'www' is not a valid url"),
        (HEADER + f"\na\ta.png\t{'0' * 64}" * 2, "line 3: 'a' is listed twice"),
        (f"{HEADER}\ncafé", "UTF-8"),
    ],
)
def test_a_malformed_table_of_sources_gets_a_message(tmp_path, text, message):
    (tmp_path / "sources.tsv").write_bytes(text.encode("latin-1"))
    with pytest.raises(InputError, match=message):
        read_sources(tmp_path / "sources.tsv")


def test_a_table_of_sources_from_a_spreadsheet(tmp_path):
    text = f"\ufeff{HEADER.title()}\t\r\n\r\nA \ta.png\t{'F' * 64}\r\n\t\t\r\n"
    (tmp_path / "sources.tsv").write_bytes(text.encode())
    assert read_sources(tmp_path / "sources.tsv") == {
        "a": Source("A", "benchmark", "a.png", "f" * 64, [])
    }


def test_with_no_source_the_workflow_stops_before_any_job(server, study):
    rows = [f"{n}\tset/{n}.png\t{checksum(n)}\t{server.url}/gone/{n}" for n in ("one", "two")]
    study.write("sources.tsv", "\n".join([HEADER, *rows]))
    grid = "{sources: sources.tsv, images: [one, two, coins], sigmas: 9, methods: dct}"
    printed = study.snakemake(study.write("grid.yaml", grid), fails=True)
    for words in ("set/one.png, set/two.png", "MSDL_MIRROR", "make demo"):
        assert words in printed
    assert "Traceback" not in printed
    assert not (study.folder / "results" / "grid").exists()
