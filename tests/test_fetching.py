import hashlib
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from msdl.jobs.fetching import fetch

from msdl.runtime.errors import InputError

CONTENT = b"the raw image"
CHECKSUM = hashlib.sha256(CONTENT).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(404 if self.path == "/gone" else 200)
        self.send_header("Content-Length", len(CONTENT))
        self.end_headers()
        self.wfile.write({"/cut": CONTENT[:5], "/wrong": CONTENT[::-1]}.get(self.path, CONTENT))


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


@pytest.fixture
def obtain(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MSDL_MIRROR", "mirror")

    def run(*paths):
        urls = [f"{server}/{path}" for path in paths]
        source = {"name": "a", "kind": "benchmark", "file": "set/a.png", "sha256": CHECKSUM}
        fetch(["out.zip"], [source | {"urls": urls}])
        return zipfile.Path("out.zip", "set/a.png").read_bytes()

    return run


@pytest.mark.parametrize("fault", ["gone", "cut", "wrong"])
def test_a_bad_download_leaves_nothing_and_the_second_url_serves(obtain, tmp_path, fault):
    with pytest.raises(InputError, match=r"set/a\.png"):
        obtain(fault)
    assert not list(tmp_path.iterdir())
    assert obtain(fault, "good") == CONTENT


@pytest.mark.parametrize("place", ["data/raw/a.png", "data/raw/set/a.png", "mirror/set/a.png"])
def test_local_files_are_checked_used_and_kept(obtain, place):
    Path(place).parent.mkdir(parents=True)
    Path(place).write_bytes(CONTENT)
    assert obtain("gone") == CONTENT
    Path(place).write_bytes(b"another picture")
    with pytest.raises(InputError, match="wrong SHA-256"):
        obtain("gone")
    assert obtain("good") == CONTENT
    assert Path(place).read_bytes() == b"another picture"


def test_with_no_source_the_workflow_stops_before_any_job(server, study):
    rows = [f"{name}\tset/{name}.png\t{CHECKSUM}\t{server}/gone\t" for name in ("one", "two")]
    study.write("sources.tsv", "\n".join(["name\tfile\tsha256\turl\tsecond_url", *rows]))
    grid = "{sources: sources.tsv, images: [one, two], sigmas: 9, methods: dct}"
    printed = study.snakemake(study.write("grid.yaml", grid), fails=True)
    for words in ("set/one.png, set/two.png", "MSDL_MIRROR", "make demo"):
        assert words in printed
    assert "Traceback" not in printed
    assert not (study.folder / "results" / "grid").exists()
