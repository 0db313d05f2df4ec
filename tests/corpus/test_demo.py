from collections import Counter

import numpy as np
from scipy.stats import kruskal

from rst_coherence.corpus.demo import make_demo
from rst_coherence.storage.cache import fingerprint
from rst_coherence.text.structure import sentence_spans


def test_faults_leave_traces_in_words_but_not_in_size():
    entries = make_demo(600, 0, "links")
    texts = {label: [e.text for e in entries if e.label == label] for label in (1, 2, 3)}
    for size in (str.split, list, lambda text: [s for p in sentence_spans(text) for s in p]):
        assert (
            kruskal(*([len(size(text)) for text in texts[label]] for label in texts)).pvalue > 0.05
        )
    words = {label: Counter(" ".join(texts[label]).lower().split()) for label in texts}
    for word, label in (("unless", 1), ("and", 2)):
        assert np.argmax([counts[word] for counts in words.values()]) + 1 == label


def test_the_older_demonstration_is_as_it_was_released():
    assert fingerprint([(e.id, e.text) for e in make_demo(90, 0, "order")])[:12] == "16d01c9445e5"
