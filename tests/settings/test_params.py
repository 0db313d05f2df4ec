import pytest

from rst_coherence.bench.synthetic import PAPER_VARIANTS
from rst_coherence.errors import SettingsError
from rst_coherence.settings.edit import edited_params, upgraded_params
from rst_coherence.settings.load import load_settings, parse_yaml, validate
from rst_coherence.storage.template import TEMPLATE_ROOT
from tests.samples import make_settings

PARAMS = TEMPLATE_ROOT / "params.yaml"


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("train.sedes=3", "Did you mean train.seeds"),
        ("trian.seeds=3", "Did you mean train"),
        ("variants.parseq.learningrate=1", "Did you mean variants.parseq.learning_rate"),
        ("model.epochs=3", "Did you mean train.epochs"),
        ("parser.backend=kodra", "builtin, codra, files, or your own"),
        ("train.learning_rate=0,001", "decimal point"),
        ("train.device=cuda", "needs engine: torch or stacked"),
        ("variants.a;b={family: paper, tree: true}", "rename 'a;b'"),
        ("variants.x={tree: true}", "variants.x: add family"),
        ("variants.x={relations: true}", "needs nuclearity"),
        ("variants.encoder.epochs=3", "takes no epochs"),
        ("variants.x={learner: mine.py}", "module:Class"),
        ("variants.x={lerner: 'a:B'}", "Did you mean variants.x.learner"),
        ("variants.x={baseline: grid}", "one of length, tfidf"),
        ("variants.x={family: tuned, options: {ranks: 2}}", "options.ranks"),
        ("export.variant=absent", "not in variants"),
    ],
)
def test_a_mistake_is_explained(assignment, message):
    with pytest.raises(SettingsError, match=message):
        make_settings(assignment)


def test_the_gcdc_preset_is_the_papers_study():
    settings = make_settings("variants.parseq.epochs=3", preset="gcdc")
    for name, flags in PAPER_VARIANTS.items():
        assert flags.model_dump().items() <= settings.variant(name).model_dump().items()
    ensemble = settings.variant("ensemble_t")
    assert (ensemble.train.seeds, ensemble.train.learning_rate, ensemble.train.epochs) == (
        1000,
        1e-4,
        2,
    )
    assert (settings.model.architecture, settings.parser.backend, settings.vectors.source) == (
        "released",
        "codra",
        "glove",
    )
    assert (
        settings.variant("parseq").train.epochs == 3
        and settings.variant("encoder").train.seeds == 10
    )
    assert not settings.report.show_text


def test_switching_presets_keeps_comments_and_comes_back(tmp_path):
    path = tmp_path / "params.yaml"
    path.write_text(original := edited_params(PARAMS, "demo", [], tmp_path))
    for preset in ("ellipse", "ratings", "gcdc", "demo"):
        path.write_text(edited_params(path, preset, [], tmp_path))
        assert path.read_text().count("#") == original.count("#") > 40
    assert path.read_text() == original


def test_a_file_of_version_1_keeps_its_split_sentences_and_repairs():
    rows = {"a": {"family": "extended", "baseline": "length"}}
    old = validate({"version": 1, "variants": rows, "export": {"variant": "a"}}, "test")
    assert (old.corpus.table.draw, old.parser.sentences) == ("stratified", "punkt")
    assert not old.punctuation.square_pairs and old.variant("a").source == "length"
    assert old.encoder.precision == "float32"
    new = make_settings()
    assert (new.corpus.table.draw, new.parser.sentences) == ("stable", "learned")


def test_an_upgraded_study_reads_its_texts_as_it_did():
    lines = PARAMS.read_text().replace("version: 3", "version: 2").splitlines(keepends=True)
    before = "".join(line for line in lines if "markup" not in line)
    for text in (
        before,
        upgraded_params(before, before),
        upgraded_params(before, PARAMS.read_text()),
    ):
        settings = validate(parse_yaml(text, "test"), "test")
        assert (settings.corpus.markup, settings.parser.sentences) == ("none", "learned")
    assert make_settings().corpus.markup == "auto"


def test_params_as_windows_saves_them(tmp_path):
    (path := tmp_path / "params.yaml").write_bytes(
        b"\xef\xbb\xbf" + PARAMS.read_bytes().replace(b"\n", b"\r\n")
    )
    assert load_settings(path) == load_settings(PARAMS)
    path.write_text("train:\n\tseeds: 2\n")
    with pytest.raises(SettingsError, match=r"line 2.*Indent with spaces"):
        load_settings(path)


def test_an_encoder_folder_is_taken_from_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    monkeypatch.chdir(tmp_path)
    text = edited_params(PARAMS, None, ["encoder.name=mine"], tmp_path / "study")
    assert f"name: {(tmp_path / 'mine').as_posix()}\n" in text


@pytest.mark.parametrize(
    ("assignments", "expected"),
    [([], "cpu"), (["device=cuda"], "auto"), (["device=cuda", "train.device=cpu"], "cpu")],
)
def test_training_follows_the_device_unless_it_has_its_own(assignments, expected):
    assert make_settings(*assignments).variant("parseq").train.device == expected
