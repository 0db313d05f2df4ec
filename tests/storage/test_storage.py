from dataclasses import replace
from pathlib import Path

import pytest

from rst_coherence.compute.exits import exit_cleanly
from rst_coherence.corpus.table import CORPUS
from rst_coherence.errors import InputError
from rst_coherence.storage.cache import Cache
from rst_coherence.storage.files import replacing


def test_a_cut_cache_entry_reads_as_absent(tmp_path):
    cache = Cache(tmp_path)
    cache.put("abcd", b"value")
    assert cache.get("abcd") == b"value"
    (entry,) = tmp_path.glob("*/*")
    entry.write_bytes(entry.read_bytes()[:-1])
    assert cache.get("abcd") is None


def test_a_cut_or_later_table_is_refused(tmp_path):
    path = tmp_path / "corpus.parquet"
    replace(CORPUS, version=CORPUS.version + 1).write_rows(path, [{"id": "a"}], {})
    with pytest.raises(InputError, match="Upgrade"):
        CORPUS.read(path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match=r"damaged.*dvc repro"):
        CORPUS.read(path)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_keeps_the_old_file_and_says_so(tmp_path):
    (path := tmp_path / "kept").write_text("old")
    with pytest.raises(SystemExit, match="disk is full"), exit_cleanly(), replacing(path) as new:
        new.symlink_to("/dev/full")
        new.write_text("new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
