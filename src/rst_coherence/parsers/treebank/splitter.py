"""Learning the sentence splitter from GUM's gold sentences, and scoring any splitter on them."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rst_coherence.parsers.treebank.gum import GoldDocument
from rst_coherence.storage.files import write_json
from rst_coherence.text.sentences import stops
from rst_coherence.text.settings import Splitter
from rst_coherence.text.structure import paragraph_spans, sentence_spans

_MIN_USES = 4


def train_splitter(documents: Sequence[GoldDocument], out: Path) -> None:
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    common_words = _common_words(documents)
    features, answers = [], []
    for document in documents:
        # People often type without capitals, which GUM's authors seldom do.
        lower = "".join(c.lower() if c.isascii() else c for c in document.text)
        for text in (document.text, lower):
            for start, end in paragraph_spans(text):
                for stop in stops(text[start:end], common_words):
                    if stop.verdict is None:
                        features.append(dict.fromkeys(stop.features, 1))
                        answers.append(start + stop.end + 1 in document.sentence_starts)
    table = DictVectorizer(sparse=False)
    fitted = LogisticRegression(fit_intercept=False, max_iter=500)
    fitted.fit(table.fit_transform(features), answers)
    weights = zip(table.feature_names_, fitted.coef_[0].round(2).tolist(), strict=True)
    content = {
        "version": 1,
        "weights": {name: weight for name, weight in weights if abs(weight) > 0.05},
        "common_words": " ".join(sorted(common_words)),
    }
    write_json(out, content)


def boundary_f1(documents: Sequence[GoldDocument], splitter: Splitter) -> float:
    """In percent, over the boundaries inside paragraphs, since the others are given."""
    right = total = 0
    for document in documents:
        given = {start for start, _ in paragraph_spans(document.text)}
        found = {start for spans in sentence_spans(document.text, splitter) for start, _ in spans}
        gold, ours = document.sentence_starts - given, found - given
        right, total = right + len(gold & ours), total + len(gold) + len(ours)
    return 200 * right / max(total, 1)


def _common_words(documents: Sequence[GoldDocument]) -> frozenset[str]:
    lower: Counter[str] = Counter()
    capitalised: Counter[str] = Counter()
    for document in documents:
        for at in document.tags:
            word = document.text[at : at + 20].split()[0].rstrip(".,;:!?")
            if word.isalpha() and word.islower():
                lower[word] += 1
            elif word.isalpha() and at not in document.sentence_starts:
                capitalised[word.lower()] += 1
    usual = {word for word, uses in lower.items() if uses >= max(_MIN_USES, 3 * capitalised[word])}
    return frozenset(usual | {"i"})
