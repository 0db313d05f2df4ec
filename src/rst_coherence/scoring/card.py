"""The model card of an exported model."""

from rst_coherence.models.family import family_of
from rst_coherence.scoring.bundle import Manifest

CONSTRUCTED = (
    "This model was trained on the demonstration corpus, whose labels were constructed by "
    "damaging passages. No person rated them."
)
_RUNS_CODE = (
    "It holds its author's own class (in `code/`, and pickled in the weights), so scoring with it "
    "runs their code. A fitted model may also remember its training texts."
)


def model_card(manifest: Manifest, held_out: int, accuracy: float) -> str:
    variant, corpus = manifest.variant, manifest.corpus
    notes = [CONSTRUCTED] if corpus.constructed_labels else []
    if manifest.runs_users_code:
        notes.append(_RUNS_CODE)
    facts = {
        "Training data": f"{manifest.training_documents:,} texts of `{corpus.name}`",
        "Ratings": f"`{corpus.label_column}`",
        "Model": f"{family_of(variant).title(variant)}, of the family {variant.family}",
        "Seeds averaged": manifest.seeds,
        "Parser": manifest.parser.backend,
        "Sentence splitter": manifest.parser.sentences,
        "Word vectors": manifest.vectors.source if manifest.vectors_fingerprint else None,
        "Encoder": manifest.encoder.name if manifest.encoder_fingerprint else None,
        "Calibration": f"temperature {manifest.temperature:.2f}, from {held_out:,} held-out texts",
        "Accuracy on those texts": f"{accuracy:.1f}%",
    }
    rows = "\n".join(f"| {name} | {value} |" for name, value in facts.items() if value)
    return f"""# Coherence model `{manifest.name}`

Rates English text as 1 (incoherent), 2 (neutral) or 3 (coherent), and gives a score on the scale of
its ratings. {" ".join(notes)}

    rst-coherence score essay.txt --model THIS_FOLDER

| | |
| --- | --- |
{rows}

The test split had no part in this model. It reflects the raters and the kind of text that it was
trained on, and may mistake length, fluency or topic for coherence. Do not base decisions about
people on it. The training corpus's licence applies.
"""
