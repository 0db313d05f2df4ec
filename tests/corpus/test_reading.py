import json
import random
from collections import Counter
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score

from rst_coherence.corpus.read import read_corpus, require_both_splits
from rst_coherence.corpus.settings import CorpusSettings
from rst_coherence.errors import InputError
from rst_coherence.text.structure import sentence_spans
from tests.samples import make_settings, write_csv, write_gcdc

HEADER = ["id", "text", "label", "split"]
ROWS = [
    ["00123", "NA", "1", "train"],
    ["2.45E+11", 'Café, "so"; he said.\n\nMore.', "2", "train"],
    ["x", "=1+1", "3", "test"],
]
EXPECTED = [(row[0], row[1], int(row[2]), row[3]) for row in ROWS]


def read(path, **settings):
    return read_corpus(CorpusSettings(path=str(path), **settings))


def found(path, **settings):
    return [(r["id"], r["text"], r["label"], r["split"]) for r in read(path, **settings).rows]


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("labels", [("1.0", "2,0", " 3 "), ("Low", "medium", "HIGH")])
def test_a_table_as_people_save_it(tmp_path, delimiter, labels):
    rows = [[a, b, label, d.title()] for (a, b, _, d), label in zip(ROWS, labels, strict=True)]
    grid = [
        ["Ratings, June"],
        [],
        [" ID", "Text ", "LABEL", "split", ""],
        rows[0],
        ["", ""],
        *rows[1:],
    ]
    path = write_csv(
        tmp_path / "mes données/a b.csv", grid, delimiter=delimiter, lineterminator="\n"
    )
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert found(path) == EXPECTED


def test_other_formats(tmp_path):
    frame = pd.DataFrame(ROWS, columns=HEADER).astype({"label": float})
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    book = openpyxl.Workbook()
    for row in [["A title"], HEADER, *frame.values.tolist()]:
        book.active.append(row)
    book.active["B5"].data_type = "s"
    book.save(tmp_path / "a.xlsx")
    assert [found(path) for path in tmp_path.iterdir()] == [EXPECTED] * 3


def test_unquoted_tsv_keeps_its_quotation_marks(tmp_path):
    (path := tmp_path / "a.tsv").write_text('text\tlabel\n"Hi," he said.\t1\n"Open\t2\n')
    assert [row["text"] for row in read(path).rows] == ['"Hi," he said.', '"Open']


def test_another_encoding_is_a_setting(tmp_path):
    path = write_csv(tmp_path / "a.csv", [HEADER, *ROWS])
    path.write_bytes(path.read_bytes().decode().encode("cp1252"))
    with pytest.raises(InputError, match=r"a.csv, line 3: .*corpus.encoding"):
        read(path)
    assert found(path, encoding="cp1252") == EXPECTED


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["x", "Again.", "1", "test"], r"row 5: the id 'x' is also in .*row 4"),
        (["y", "Text.", "n/a", "test"], "row 5: the rating 'n/a'"),
        (["y", " ", "1", "test"], "row 5: the text is empty"),
        (["y", "\u200b \ufeff", "1", "test"], "row 5: the text is empty"),
        (["y", "Text.", "1", ""], "row 5: the split ''"),
        (["y", "One", "two", "1", "test"], "row 5: more cells"),
        (["y", "a" * 500_001, "1", "test"], "row 5: over 500,000"),
    ],
    ids=range(7),
)
def test_a_bad_row_is_named(tmp_path, row, message):
    with pytest.raises(InputError, match=f"a.csv, {message}"):
        read(write_csv(tmp_path / "a.csv", [HEADER, *ROWS, row]))


def test_faults_of_the_whole_table(tmp_path):
    path = write_csv(tmp_path / "a.csv", [HEADER, *ROWS, ["y", "NA", "1", "test"]])
    assert "row 5: the same text is in the other split" in read(path).warnings[0]
    with pytest.raises(InputError, match=r"no column 'essay'.*corpus.table.columns"):
        read(path, table={"columns": {"text": "essay"}})
    with pytest.raises(InputError, match="no test rows"):
        require_both_splits(read(write_csv(path, [HEADER, ROWS[0]])), CorpusSettings())
    path.write_text('text,label\n"cut short')
    with pytest.raises(InputError, match="row 2: a quotation mark is not closed"):
        read(path)


def test_scores_are_binned_and_a_stratified_split_is_drawn(tmp_path):
    rows = [[f"e{n}", f"Essay {n}.", 9 + n % 2, ("2,5", "3", "3.5")[n % 3]] for n in range(120)]

    def ellipse(rows, *more):
        path = write_csv(
            tmp_path / "a.csv", [["text_id_kaggle", "full_text", "grade", "Cohesion"], *rows]
        )
        return read_corpus(
            make_settings(
                f"corpus.path={path}", "corpus.table.draw=stratified", *more, preset="ellipse"
            ).corpus
        ).rows

    first = ellipse(rows)
    assert [(row["label"], row["score"]) for row in first[:3]] == [(1, 2.5), (2, 3), (3, 3.5)]
    assert {row["domain"] for row in first} == {"Grades 9-10"}
    assert Counter(row["label"] for row in first if row["split"] == "test") == {1: 8, 2: 8, 3: 8}
    assert ellipse(rows[::-1])[::-1] == first != ellipse(rows, "corpus.seed=1")


def test_gcdc_in_both_layouts_with_either_label(tmp_path):
    write_gcdc(tmp_path)
    folder = tmp_path / "gcdc"
    flat = read(folder).rows
    assert len(flat) == 48 and {row["label"] for row in flat} == {1, 2, 3}
    for path in list(folder.iterdir()):
        (inner := folder / path.stem.split("_")[0]).mkdir(exist_ok=True)
        path.rename(inner / path.name)
    assert read(folder).rows == flat
    crowd = read(folder, gcdc={"label": "labelM"})
    assert {row["label"] for row in crowd.rows} == {2}
    assert "Clinton, train split: no text of class 1 or 3." in crowd.warnings
    (folder / "Enron/Enron_test.csv").unlink()
    with pytest.raises(InputError, match=r"Enron_test\.csv is missing"):
        read(folder)


def test_yelp_texts_are_joined_from_the_review_file(tmp_path):
    for split in ("train", "test"):
        write_csv(tmp_path / f"g/Yelp_{split}.csv", [["text_id", "labelA"], [f"-a_{split}", 3]])
    with pytest.raises(InputError, match=r"without Yelp's texts.*corpus.gcdc.yelp_reviews"):
        read(tmp_path / "g")
    reviews = [
        json.dumps({"review_id": f"-a_{s}", "text": f"Good {s}."}) for s in ("test", "x", "train")
    ]
    (path := tmp_path / "reviews.json").write_text("\n".join(reviews))
    rows = read(tmp_path / "g", gcdc={"yelp_reviews": str(path)}).rows
    assert [row["text"] for row in rows] == ["Good train.", "Good test."]


def test_a_domain_is_one_however_it_is_typed(tmp_path):
    domains = ["Café", "cafe\u0301 ", "8", "8.0"]
    path = write_csv(
        tmp_path / "a.csv", [["text", "label", "domain"], *([d, 1, d] for d in domains)]
    )
    assert [row["domain"] for row in read(path).rows] == ["Café", "Café", "8", "8"]


def test_lines_can_be_paragraphs(tmp_path):
    path = write_csv(tmp_path / "a.csv", [["text", "label"], ["One.\nTwo.\n\nThree.", 1]])
    assert read(path, paragraphs="lines").rows[0]["text"] == "One.\n\nTwo.\n\nThree."


def test_a_study_reads_only_prose_unless_told_not_to_or_it_is_gcdc(tmp_path):
    typed = "# Title\n\n- We **met**\n- We left"
    path = write_csv(tmp_path / "a.csv", [["text", "label"], [typed, 1]])
    for split in ("train", "test"):
        write_csv(
            tmp_path / f"g/Enron_{split}.csv", [["text_id", "text", "labelA"], [split, typed, 1]]
        )
    corpora = read(path), read(path, markup="none"), read(tmp_path / "g")
    assert [(corpus.about.markup, corpus.rows[0]["text"]) for corpus in corpora] == [
        ("auto", "We met. We left."),
        ("none", typed),
        ("none", typed),
    ]


def test_the_demo_gives_nothing_away():
    rows = read_corpus(CorpusSettings(markup="none")).rows
    random.Random(0).shuffle(rows)
    sentences, shapes = {"train": set(), "test": set()}, []
    for row in rows:
        text, spans = row["text"], sentence_spans(row["text"])
        sentences[row["split"]] |= {text[a:b] for paragraph in spans for a, b in paragraph}
        sizes = [len(paragraph.split()) for paragraph in text.split("\n\n")]
        shapes.append([sum(sizes), len(sizes), sum(map(len, spans)), min(sizes), max(sizes)])
    assert len(rows) == 1500 and not sentences["train"] & sentences["test"]
    assert not any("[" in row["text"] for row in rows)
    forest = RandomForestClassifier(30, min_samples_leaf=10, random_state=0)
    assert np.mean(cross_val_score(forest, shapes, [row["label"] for row in rows])) < 0.38


def test_skipped_rows_do_not_change_a_drawn_split(tmp_path):
    rows = [["id", "text", "label"], *([n, f"Text {n}.", n % 3 + 1] for n in range(30))]
    empty = [[f"e{n}", "", 1] for n in range(20)]
    clean, gaps = write_csv(tmp_path / "a.csv", rows), write_csv(tmp_path / "b.csv", rows + empty)
    assert found(gaps, skip_empty_texts=True) == found(clean)


def test_a_workbook_as_other_programs_write_it(tmp_path):
    book = openpyxl.Workbook()
    for row in [HEADER, ["a", "One._x000D_\n_x000D_\nTwo.", 1, "train"], ["b", "B.", 2, "test"]]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    with ZipFile(tmp_path / "a.xlsx") as whole, ZipFile(tmp_path / "b.xlsx", "w") as stale:
        assert b'ref="A1:D3"' in whole.read("xl/worksheets/sheet1.xml")
        for name in whole.namelist():
            stale.writestr(name, whole.read(name).replace(b'ref="A1:D3"', b'ref="A1:D2"'))
    assert found(tmp_path / "b.xlsx") == [("a", "One.\n\nTwo.", 1, "train"), ("b", "B.", 2, "test")]


def test_a_column_that_cannot_be_read_matters_only_if_it_is_used(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"text": "A.", "label": 1, "words": ["A", "."]}')
    assert read(path).rows[0]["text"] == "A."
    with pytest.raises(InputError, match="line 1: the cell under 'words' is not plain text"):
        read(path, table={"columns": {"text": "words"}})
    path = write_csv(tmp_path / "a.csv", [[*HEADER, "note", "Note"], [*ROWS[0], "a", "b"]])
    assert found(path) == EXPECTED[:1]
    with pytest.raises(InputError, match="two columns named 'Split'"):
        read(write_csv(path, [[*HEADER, "Split"], [*ROWS[0], "test"]]))
