import hashlib
import os
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from rst_coherence.errors import InputError
from rst_coherence.features.vectors.settings import VectorSettings
from rst_coherence.features.vectors.sources import check_vectors, lookup_vectors

GLOVE = "the 0.1 0.2 0.3\nat home.com 9 9 9\nat 1 2 3\ncafé -1 0 1e-2\n. . . 7 7 7\n"


def zipped(path, text):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("glove.300d.txt", text)
    return path


def glove(path):
    return VectorSettings(source="glove", path=str(path))


@pytest.mark.parametrize("text", [GLOVE, "5 3\n" + GLOVE, "\ufeff" + GLOVE.replace("\n", " \r\n")])
def test_glove_is_read_plain_or_zipped(tmp_path, text):
    (plain := tmp_path / "g.txt").write_bytes(text.encode())
    for path in (plain, zipped(tmp_path / "g.zip", text)):
        check_vectors(glove(path))
        found = lookup_vectors(["The", "at", "Café", ".", "absent"], glove(path))
        assert found.words == ["at", "café", "the"]
        np.testing.assert_allclose(found.matrix, [[1, 2, 3], [-1, 0, 0.01], [0.1, 0.2, 0.3]])


@pytest.mark.parametrize(
    "text", [GLOVE[:-1], GLOVE + "dog 1 2\n", "6 3\n" + GLOVE, "", "the 1 2 3\nat 1 x 3\n"]
)
def test_a_damaged_file_is_refused(tmp_path, text):
    (path := tmp_path / "g.txt").write_bytes(text.encode())
    with pytest.raises(InputError, match=r"g\.txt"):
        lookup_vectors(["at"], glove(path))


def test_a_cut_zip_is_refused_before_any_work(tmp_path):
    path = zipped(tmp_path / "g.zip", GLOVE)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="download it again"):
        check_vectors(glove(path))


def test_derived_vectors_depend_on_the_word_alone():
    found = lookup_vectors(["cat", "kitten", "mortgage", "Frobnicating"], VectorSettings())
    cat, new, kitten, mortgage = found.matrix
    assert cat.shape == (300,) and cat @ kitten > cat @ mortgage
    assert (lookup_vectors(["frobnicating"], VectorSettings()).matrix[0] == new).all()


def test_glove_resumes_is_verified_and_kept_and_an_absent_hub_is_named(tmp_path):
    content = zipped(tmp_path / "g.zip", GLOVE).read_bytes()
    answers = [b"x" * len(content), content[:50], content]  # damaged, cut short, and sound
    starts = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200 if self.path.endswith("/glove.42B.300d.zip") else 404)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()

        def do_GET(self):
            if "a" * 40 not in self.path:
                return self.send_error(404)
            starts.append(int(self.headers.get("Range", "bytes=0-")[6:-1]))
            self.send_response(206 if starts[-1] else 200)
            self.end_headers()
            return self.wfile.write(answers.pop(0)[starts[-1] :])

    server = HTTPServer(("127.0.0.1", 0), Hub)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    hub = {
        "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
    }

    def run(program):
        return subprocess.run(
            [sys.executable, "-c", program], env=os.environ | hub, capture_output=True, text=True
        )

    def look_up(settings="source='glove', download=True"):
        return run(
            "from rst_coherence.features.vectors.sources import *\n"
            f"print(lookup_vectors(['at'], VectorSettings({settings})).matrix)"
        )

    download = "from rst_coherence.features.vectors.download import *; download_glove()"
    assert "does not have the stated SHA-256" in run(download).stderr
    assert "Run again to resume" in run(download).stderr
    assert look_up().stdout == "[[1. 2. 3.]]\n"
    assert starts == [0, 0, 50]
    server.shutdown()
    server.server_close()
    assert look_up().stdout == "[[1. 2. 3.]]\n"
    assert "could not be downloaded from huggingface.co" in look_up("").stderr
