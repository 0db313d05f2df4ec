"""Small constructed inputs, and a whole study run on them without Prefect or DVC."""

import csv
import random
import shutil
from contextlib import closing
from pathlib import Path

import numpy as np

from pipeline import aggregate, ingest, punctuation, serialise, vectors
from pipeline.encode import EncodeStage
from pipeline.export import ExportStage
from pipeline.parse import ParseStage
from pipeline.train import TrainStage
from rst_coherence.features.pretrained import MINILM, encoder_folder
from rst_coherence.models.learner import Training
from rst_coherence.settings.edit import edited_params
from rst_coherence.settings.load import parse_yaml, validate
from rst_coherence.storage.template import TEMPLATE_ROOT
from rst_coherence.text.structure import sentence_spans
from rst_coherence.trees.dis import write_dis
from rst_coherence.trees.tree import Edu, Node, Tree

WORDS = (
    "river stone market letter garden window teacher morning engine harbour ticket winter".split()
)
CLASS_RELATIONS = {1: "Joint", 2: "Background", 3: "Elaboration"}


def chain(texts, relation="Elaboration", nuclearity="NS"):
    nodes = [Node(i, i + 1, len(texts), nuclearity, relation) for i in range(len(texts) - 1)]
    return Tree(tuple(map(Edu, texts)), tuple(nodes))


def sentence_chain(text, relation="Elaboration"):
    return chain([text[a:b] for spans in sentence_spans(text) for a, b in spans], relation)


def prose(rng):
    count = rng.randint(3, 5)
    return " ".join(f"The {' '.join(rng.sample(WORDS, 4))} zebrafish." for _ in range(count))


def write_csv(path, rows, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream, **options).writerows(rows)
    return path


def write_gcdc(folder, domains=("Clinton", "Enron", "Yahoo", "Yelp"), train=9, test=3):
    """A corpus in GCDC's layout, and trees whose relations give each label away."""
    rng = random.Random(0)
    for domain in domains:
        for split, count in (("train", train), ("test", test)):
            rows = [[f"{split}{n}", "subject", prose(rng), n % 3 + 1, 2] for n in range(count)]
            header = ["text_id", "subject", "text", "labelA", "labelM"]
            write_csv(folder / f"gcdc/{domain}_{split}.csv", [header, *rows])
            trees = folder / f"trees/{domain}_{split}"
            trees.mkdir(parents=True)
            for name, _, text, label, _ in rows:
                tree = sentence_chain(text, CLASS_RELATIONS[label])
                (trees / f"F{name}_tree.txt").write_text(write_dis(tree))
    return [
        f"corpus.path={folder}/gcdc",
        "parser.backend=files",
        f"parser.files.path={folder}/trees",
    ]


def tiny_encoder(folder, positions=512):
    """A random BERT of two layers, with MiniLM's vocabulary."""
    import torch
    from transformers import AutoConfig, AutoModel

    torch.manual_seed(0)
    sizes = {"hidden_size": 24, "intermediate_size": 32, "num_attention_heads": 2}
    config = AutoConfig.for_model(
        "bert", num_hidden_layers=2, max_position_embeddings=positions, **sizes
    )
    AutoModel.from_config(config).save_pretrained(folder)
    shutil.copyfile(encoder_folder(MINILM) / "tokenizer.json", folder / "tokenizer.json")
    return folder


def only(*names):
    """Assignments that remove every other variant, and export the first."""
    others = [name for name in make_settings().variants if name not in names]
    return [f"export.variant={names[0]}", *(f"variants.{name}=null" for name in others)]


def make_settings(*assignments, preset="demo"):
    text = edited_params(TEMPLATE_ROOT / "params.yaml", preset, assignments, Path())
    return validate(parse_yaml(text, "test"), "test")


def in_this_process(work):
    for chunk in work.chunks() if work else []:
        work.keep_all(chunk, work.job(chunk))
    if work and hasattr(work.job, "close"):
        work.job.close()


def parse(settings, paths):
    with closing(ParseStage(settings, paths)) as stage:
        in_this_process(stage.documents_to_parse())
        return stage.write_trees()


def encode(settings, paths):
    stage = EncodeStage(settings, paths)
    in_this_process(stage.documents_to_encode())
    return stage.write_encodings()


def train(settings, paths, name):
    stage = TrainStage(settings, paths, name)
    in_this_process(stage.documents_to_measure())
    in_this_process(stage.seeds_to_train())
    return stage.write_predictions()


def export(settings, paths):
    stage = ExportStage(settings, paths)
    for work in (stage.documents_to_measure, stage.trial_fits, stage.final_fits):
        in_this_process(work())
    return stage.write_model()


def prepare(settings, paths):
    ingest.ingest(settings, paths)
    punctuation.punctuation(settings, paths)
    parse(settings, paths)
    serialise.serialise(settings, paths)
    vectors.vectors(settings, paths)
    encode(settings, paths)


def rated(documents, rows):
    """What a learner is shown of these documents' ratings."""
    labels = np.array([documents[row].label for row in rows])
    return Training(np.array(rows), labels, labels.astype(float), np.array(rows))


def train_all(settings, paths):
    for name in settings.variants:
        train(settings, paths, name)
    aggregate.aggregate(settings, paths)


def tiny_deberta(folder):
    """A random DeBERTa-v3 of two layers, with MiniLM's vocabulary."""
    import torch
    from transformers import AutoConfig, AutoModelForSequenceClassification

    torch.manual_seed(0)
    sizes = {"hidden_size": 24, "intermediate_size": 32, "num_attention_heads": 2}
    config = AutoConfig.for_model(
        "deberta-v2",
        num_hidden_layers=2,
        vocab_size=30522,
        initializer_range=0.3,
        relative_attention=True,
        position_buckets=16,
        max_position_embeddings=64,
        pos_att_type=["p2c", "c2p"],
        norm_rel_ebd="layer_norm",
        share_att_key=True,
        position_biased_input=False,
        **sizes,
    )
    AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)
    shutil.copyfile(encoder_folder(MINILM) / "tokenizer.json", folder / "tokenizer.json")
    return folder
