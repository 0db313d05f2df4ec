"""What each name in the tables stands for."""

import re

from rst_coherence.evaluation.results import Study

# By a paper's model's name, a baseline or a family.
MODELS = {
    "RST-Rec": "is the paper's network over the tree.",
    "ParSeq": "reads only words, sentences and paragraphs.",
    "Ensemble": "joins the paper's network over the tree to one that reads the words.",
    "extended": "is a regression over a frozen, pretrained language encoder.",
    "tuned": "is a pretrained encoder with a new head. Unless frozen, it learns the ratings too.",
    "length": "is a model trained on counts of words, sentences and paragraphs.",
    "tfidf": "is a model trained on words and word pairs.",
    "entity_grid": "is a model trained on how nouns change roles between sentences.",
    "entity_graph": "measures how many nouns the sentences share.",
    "perplexity": "measures how well a language model predicts the text.",
    "column": "is another system's scores, from a column of the corpus.",
    "custom": "is a model of this study's own.",
}
REFERENCES = {
    "length": "takes each text's number of words as its score, with no training.",
    "system": "gives each text its system's mean rating among these texts.",
}
_AFTER_THE_NAME = re.compile(r" (T\b|right-branching|\(|\[).*")


def key(study: Study) -> dict[str, str]:
    """Each kind of model in the study, and the rest of a sentence about it."""
    entries = {}
    for result in study.variants.values():
        if variant := result.variant:
            name = _AFTER_THE_NAME.sub("", result.title)
            kind = {"paper": name, "baselines": variant.source}.get(variant.family)
            unknown = f"is of the {variant.family} family."
            entries[name] = MODELS.get(kind or variant.family, unknown)
        elif study.evaluation != "table":
            entries[result.title] = "always answers with the commonest class in training."
    return entries | {result.title: REFERENCES[name] for name, result in study.references.items()}
