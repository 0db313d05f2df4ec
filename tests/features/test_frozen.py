import pytest
import torch
from transformers import AutoConfig, AutoModel

from rst_coherence.features.frozen import FrozenEncoder, mean_rows
from rst_coherence.features.pretrained import MINILM, encoder_folder

SEQUENCES = [[5, 9, 7], list(range(10, 70)) * 2, [8], *([[6, 11] * 30] * 13)]  # more than one pass


def assert_as_transformers(folder, layers):
    model = AutoModel.from_pretrained(folder).eval()
    for sequence, ours in zip(SEQUENCES, FrozenEncoder(folder, layers)(SEQUENCES), strict=True):
        theirs = model(torch.tensor([sequence]), output_hidden_states=True).hidden_states
        torch.testing.assert_close(
            torch.stack(ours), torch.cat(theirs[: layers + 1]), atol=1e-4, rtol=0
        )


def test_minilm_reads_each_sequence_as_transformers_does_alone():
    assert_as_transformers(encoder_folder(MINILM), 6)


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta", "mpnet"])
def test_other_kinds_of_encoder_cut_to_their_first_layers(kind, tmp_path):
    torch.manual_seed(0)
    sizes = {"hidden_size": 24, "intermediate_size": 32, "num_attention_heads": 2, "vocab_size": 99}
    config = AutoConfig.for_model(kind, num_hidden_layers=3, initializer_range=0.3, **sizes)
    AutoModel.from_config(config).save_pretrained(tmp_path)
    assert_as_transformers(tmp_path, 2)


def test_an_empty_run_of_rows_has_a_mean_of_zero():
    assert mean_rows(torch.tensor([[1.0], [3.0], [8.0]]), [0, 2, 1, 0]).tolist() == [
        [0],
        [2],
        [8],
        [0],
    ]
