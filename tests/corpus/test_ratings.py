import json

import pandas as pd
import pytest

from rst_coherence.corpus.read import read_corpus
from rst_coherence.corpus.scale import terciles
from rst_coherence.corpus.settings import CorpusSettings
from rst_coherence.errors import InputError
from tests.samples import write_csv

RECORDS = [
    {"out": "One.", "scores": {"coherence": 1.5}},
    {"out": "Two.", "scores": {"coherence": 4}},
]
NESTED = {"columns": {"text": "out", "label": "scores.coherence"}, "score_bins": [2.5, 3.5]}


def read(path, **table):
    return read_corpus(CorpusSettings(path=str(path), table=table))


def column(corpus, name):
    return [row[name] for row in corpus.rows]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(RECORDS, indent=1)),
        ("a.json", json.dumps({"x": RECORDS[0], "y": RECORDS[1]})),
        ("a.json", json.dumps({"version": 2, "data": RECORDS})),
        ("a.json", pd.json_normalize(RECORDS).to_json()),
        ("a.json", pd.json_normalize(RECORDS).to_json(orient="split")),
        ("a.json", "\n".join(map(json.dumps, RECORDS))),
        ("a.jsonl", "\n".join(map(json.dumps, RECORDS))),
        ("a.jsonl", json.dumps(RECORDS)),
    ],
    ids=range(8),
)
def test_json_in_its_usual_shapes(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    corpus = read(tmp_path / name, **NESTED)
    assert (column(corpus, "text"), column(corpus, "label")) == (["One.", "Two."], [1, 3])


def test_nested_parquet_and_broken_json(tmp_path):
    pd.DataFrame(RECORDS).to_parquet(tmp_path / "a.parquet")
    assert column(read(tmp_path / "a.parquet", **NESTED), "score") == [1.5, 4]
    (tmp_path / "a.json").write_text('[\n{"out": "One."},\n{"out": }\n]')
    with pytest.raises(InputError, match=r"a\.json, line 3: not valid JSON"):
        read(tmp_path / "a.json", **NESTED)


def test_a_scale_is_cut_at_the_training_splits_terciles(tmp_path):
    rows = [[f"T{n}.", n * 10, "train"] for n in range(9)] + [
        ["A.", 500, "Validation"],
        ["B.", 25, "test"],
    ]
    corpus = read(write_csv(tmp_path / "a.csv", [["text", "label", "split"], *rows]))
    assert column(corpus, "label") == [1, 1, 1, 2, 2, 2, 3, 3, 3, 3, 2]
    assert corpus.about.scale.cuts == (20, 50) and column(corpus, "split")[9] == "dev"
    assert terciles([0, 1, 1]) == (0, 0.5) and terciles([1] * 90 + [4, 5]) == (1, 4)


def test_a_slip_among_three_classes_is_pointed_out(tmp_path):
    rows = [[f"T{n}.", n % 3 + 1] for n in range(40)] + [["Slip.", 22]]
    warnings = read(write_csv(tmp_path / "a.csv", [["text", "label"], *rows])).warnings
    assert "row 42: the rating is 22" in warnings[0]


def test_raters_as_rows_or_columns_and_classes_in_words(tmp_path):
    long = write_csv(
        tmp_path / "a.csv", [["text", "label"], ["A.", 5], ["B.", 1], ["A.", 2], ["B.", 2]]
    )
    assert "corpus.table.raters" in read(long).warnings[0]
    wide = write_csv(
        tmp_path / "b.csv",
        [["text", "r1", "r2", "r3"], ["A.", "Top", "", "two"], ["B.", "one", "two", ""]],
    )
    words = ["one", "two", "three", "four", "top"]
    for corpus in (read(long, raters="rows"), read(wide, raters=["r1", "r2", "r3"], classes=words)):
        assert column(corpus, "score") == [3.5, 1.5] and corpus.about.agreement.raters_per_text == 2


def test_a_drawn_split_keeps_groups_whole_and_survives_new_rows(tmp_path):
    def splits(count, group):
        rows = [[f"Text {n}.", n % 7, f"g{n // 3}"] for n in range(count)]
        path = write_csv(tmp_path / "a.csv", [["text", "label", "source"], *rows])
        return column(read(path, columns={"group": group}), "split")

    for group in (None, "source"):
        assert splits(900, group)[:600] == splits(600, group)
        assert 0.14 < splits(900, group).count("test") / 900 < 0.26
    grouped = splits(900, "source")
    assert grouped[::3] == grouped[1::3] == grouped[2::3]


def test_paragraphs_on_single_lines_are_pointed_out_and_wrapping_is_not(tmp_path):
    def warns(text):
        corpus = read(write_csv(tmp_path / "a.csv", [["text", "label"], [text, 1]]))
        return any("corpus.paragraphs" in warning for warning in corpus.warnings)

    assert warns("Cats purr.\r\n Dogs bark.\r\n Fish do not.")
    assert not warns("Cats purr when\nthey are content.\nDogs bark at\nthe door.") and not warns(
        "A.\n\nB.\nC."
    )


def test_a_long_list_of_columns_says_how_many_more(tmp_path):
    path = write_csv(tmp_path / "a.csv", [[f"c{n}" for n in range(70)], ["x"] * 70])
    with pytest.raises(InputError, match="c59, and 10 more"):
        read(path)
