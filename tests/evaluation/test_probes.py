from collections import Counter

from rst_coherence.evaluation.probes import CONTROLS, PROBES, make_changes, run_probes

TEXTS = [" ".join(f"Topic {t} has point {n}, as is known." for n in range(8)) for t in range(12)]


def orderliness(texts):
    """Knows the right text, and nothing of case or spacing."""
    found = [
        [(int(s.split()[1]), int(s.split()[4].strip(","))) for s in t.split(".")[:-1]]
        for t in texts
    ]
    return [
        (points == [(points[0][0], n) for n in range(len(points))]) * 100 + points[0][0]
        for points in found
    ]


def test_a_scorer_that_knows_wins_every_probe_and_no_control_moves_it():
    results = run_probes(orderliness, make_changes(TEXTS, 10))
    assert list(results) == [*PROBES, *CONTROLS]
    assert all(results[probe].preferred == 1 and results[probe].pairs >= 8 for probe in PROBES)
    assert [results[control].change for control in CONTROLS] == [0, 0, 0]


def test_length_alone_is_at_chance_and_prefers_repetition():
    results = run_probes(lambda texts: [len(t.split()) for t in texts], make_changes(TEXTS, 10))
    assert [results[probe].preferred for probe in PROBES] == [0.5, 0.5, 0.5, 0.5, 0, 0.5]


def test_shuffling_keeps_the_words_and_the_paragraphs():
    text = "One is here. Two is here.\n\nThree is here. Four is here."
    (change,) = [c for c in make_changes([text, "Too short."], 5) if c.probe == "shuffled"]
    assert Counter(change.changed.split()) == Counter(text.split()) and change.changed != text
    assert [p.count(".") for p in change.changed.split("\n\n")] == [2, 2]
