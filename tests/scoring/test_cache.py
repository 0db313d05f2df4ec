from dataclasses import replace

from rst_coherence.parsers.interface import Failure
from rst_coherence.scoring import cache
from rst_coherence.scoring.cache import CachedRater, cache_folder
from rst_coherence.text.reading import Reading
from tests.scoring.fakes import FakeRater

TEXTS = ["We met. We met.", "It rained \ud83d.", "", "We met. We met."]


def test_a_text_is_scored_once_and_a_failure_is_tried_again():
    fake = FakeRater()
    first, again = (CachedRater(fake).rate(TEXTS) for _ in range(2))
    assert first == again == FakeRater().rate(TEXTS) and isinstance(first[2], Failure)
    assert first[0].sentences[1].faults and fake.asked == [*TEXTS[:3], ""]


def test_another_signature_reading_identity_or_code_is_another_score(monkeypatch):
    fake = FakeRater()
    CachedRater(fake).rate(TEXTS[:1])
    CachedRater(fake).rate(TEXTS[:1], Reading(markup="none"))
    CachedRater(replace(fake, name="other")).rate(TEXTS[:1])
    fake.identity = "edited"
    CachedRater(fake).rate(TEXTS[:1])
    monkeypatch.setattr(cache, "code_fingerprint", lambda *modules: "edited")
    CachedRater(fake).rate(TEXTS[:1])
    assert len(fake.asked) == 5


def test_a_damaged_entry_is_made_again():
    fake = FakeRater()
    first = CachedRater(fake).rate(TEXTS[:1])
    (entry,) = cache_folder().glob("*/*")
    entry.write_bytes(entry.read_bytes().replace(b"repetition", b"connective"))
    assert CachedRater(fake).rate(TEXTS[:1]) == first and len(fake.asked) == 2


def test_a_cache_that_cannot_be_written_costs_one_warning(tmp_path, monkeypatch, caplog):
    (tmp_path / "file").write_text("")
    monkeypatch.setenv("RST_COHERENCE_SCORE_CACHE", str(tmp_path / "file"))
    assert CachedRater(FakeRater()).rate(TEXTS) == FakeRater().rate(TEXTS)
    assert caplog.text.count("not being cached") == 1
