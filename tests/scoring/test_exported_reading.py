import shutil
from pathlib import Path

from rst_coherence.parsers.builtin.backend import SIZES
from rst_coherence.scoring.cache import CachedRater
from rst_coherence.scoring.exported import ExportedRater
from rst_coherence.text.reading import Reading

MODEL = Path(__file__).parents[1] / "stored/version_1/models/tfidf"
PLAIN = "The river rose in the night. We left the town by boat before the market opened."
MARKED = "# The river\n\n- The river rose in the night\n- We left the town by boat before the market opened"


def test_an_earlier_model_reads_as_it_did_and_offers_the_new_way(tmp_path):
    model = shutil.copytree(MODEL, tmp_path / "model")
    shutil.copyfile(SIZES["fast"], model / "parser.safetensors")
    rater = CachedRater(ExportedRater(model))
    plain, as_trained = rater.rate([PLAIN, MARKED])
    (prose,) = rater.rate([MARKED], Reading(markup="auto"))
    assert prose.score == plain.score != as_trained.score
    assert not plain.warnings and "--markup auto" in as_trained.warnings[0]
    assert "markup:none" in plain.signature and "markup:auto" in prose.signature
    assert rater.rate([PLAIN]) == [plain] and rater.reused == 1
