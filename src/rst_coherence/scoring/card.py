"""The model card of an exported model."""

from rst_coherence.scoring.bundle import Manifest

CONSTRUCTED = (
    "This model was trained on the demonstration corpus, whose labels were constructed by "
    "shuffling and replacing sentences. No person rated them."
)


def model_card(manifest: Manifest, held_out: int, accuracy: float) -> str:
    variant, corpus = manifest.variant, manifest.corpus
    flags = [
        flag
        for flag in ("tree", "nuclearity", "relations", "edus", "parseq")
        if getattr(variant, flag)
    ]
    source = manifest.vectors.source if variant.family == "paper" else manifest.encoder.name
    return f"""# Coherence model `{manifest.name}`

Rates English text as 1 (incoherent), 2 (neutral) or 3 (coherent).
{CONSTRUCTED if corpus["constructed_labels"] else ""}

    rst-coherence score essay.txt --model THIS_FOLDER

| | |
| --- | --- |
| Training data | {manifest.training_documents:,} texts of `{corpus["name"]}` |
| Labels | `{corpus["label_column"]}` |
| Model | family {variant.family} ({variant.baseline or ", ".join(flags) or "no tree"}) |
| Loss | {variant.train.loss} |
| Seeds averaged | {manifest.seeds} |
| Parser | {manifest.parser.backend} |
| Vectors | {"none" if variant.baseline else source} |
| Calibration | temperature {manifest.temperature:.2f}, from {held_out:,} held-out training texts |
| Accuracy on those texts | {accuracy:.1f}% |

The test split had no part in this model. It reflects the raters and the kind of text that it was
trained on, and may mistake length, fluency or topic for coherence. Do not base decisions about
people on it. The training corpus's licence applies.
"""
