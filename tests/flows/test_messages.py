import pytest

from flows.runtime.stage import without_cells
from rst_coherence.corpus.read import read_corpus
from rst_coherence.corpus.settings import CorpusSettings
from rst_coherence.errors import InputError
from tests.samples import write_csv


@pytest.mark.parametrize("header", [[], [["text", "label"]]])
def test_a_failure_reaches_prefect_without_the_cells_that_it_quotes(tmp_path, header):
    path = write_csv(tmp_path / "a.csv", [*header, ["Hi,\nzebrafish", "It's a\nzebrafish"]])
    with pytest.raises(InputError, match="zebrafish") as raised:
        read_corpus(CorpusSettings(path=str(path)))
    shown = without_cells(str(raised.value))
    assert "a.csv" in shown and "zebrafish" not in shown
