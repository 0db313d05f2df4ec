"""The networks that are run directly, against `transformers` and plain products."""

import json

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoConfig, AutoModelForCausalLM

from rst_coherence import RstCoherenceError
from rst_coherence.compute import devices
from rst_coherence.compute.devices import resolve_device
from rst_coherence.features import linear
from rst_coherence.features.adapted import AdaptedEncoder, Backbone
from rst_coherence.features.encodings.encoder import Encoder, Units, as_used, check_encoder
from rst_coherence.features.encodings.settings import EncoderSettings
from rst_coherence.features.frozen import FrozenEncoder
from rst_coherence.features.language_model import LanguageModel
from rst_coherence.features.pretrained import encoder_folder
from tests.samples import tiny_encoder


def test_8_bit_products_do_not_depend_on_what_was_read_before(monkeypatch):
    monkeypatch.setattr(linear, "_has_vnni", lambda: False)
    torch.manual_seed(0)
    layer, rows = linear.frozen_linear(torch.randn(300, 96), None, "int8"), torch.randn(150, 96)
    first, *_, last = (layer(rows) for _ in range(4))
    assert torch.equal(first, last)


@pytest.mark.parametrize("with_vnni", [False, True])
def test_8_bit_products_survive_huge_columns_and_pass_gradients(with_vnni, monkeypatch):
    if not linear.has_int8() or (with_vnni and not linear._has_vnni()):
        pytest.skip("this processor lacks the instructions")
    monkeypatch.setattr(linear, "_has_vnni", lambda: with_vnni)
    torch.manual_seed(0)
    weight, bias, rows, pull = (
        torch.randn(90, 200),
        torch.randn(90),
        torch.randn(30, 200),
        torch.randn(30, 90),
    )
    rows[:, 7] *= 1000
    weight[:, 7] = 0  # so that the other columns' share can be seen
    rows.requires_grad_()
    found = []
    for precision in ("float32", "int8"):
        result = linear.frozen_linear(weight, bias, precision)(rows)
        found.append((result, *torch.autograd.grad(result, rows, pull)))
    for exact, rough in zip(*found, strict=True):
        assert 0 < (exact - rough).norm() < 0.03 * exact.norm()


def test_surprise_is_the_loss_that_transformers_gives(tmp_path):
    torch.manual_seed(0)
    sizes = {"hidden_size": 24, "intermediate_size": 32, "num_hidden_layers": 2, "vocab_size": 50}
    heads = {"num_attention_heads": 6, "num_key_value_heads": 2}
    config = AutoConfig.for_model(
        "llama", tie_word_embeddings=True, initializer_range=0.3, **sizes, **heads
    )
    (theirs := AutoModelForCausalLM.from_config(config).eval()).save_pretrained(tmp_path)
    tokenizer = Tokenizer(models.WordLevel({str(n): n for n in range(50)}, "0"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    ids = torch.randint(50, (1100,))
    ours = LanguageModel(tmp_path, "float32").surprise(" ".join(map(str, ids.tolist())))
    logits = theirs(torch.tensor([[config.bos_token_id, *ids[:99]]])).logits[0].detach()
    np.testing.assert_allclose(ours[:100], -logits.log_softmax(1)[range(100), ids[:100]], atol=1e-3)
    assert len(ours) == 1100


def test_new_adapters_change_nothing_and_are_all_that_learns(tmp_path):
    folder, pieces = tiny_encoder(tmp_path), [101, 2000, 3000, 102]
    encoder = AdaptedEncoder(Backbone(folder, None, 1, "float32"), rank=2)
    states = encoder(encoder.backbone.lower_states([pieces[1:-1]]), [4])
    torch.testing.assert_close(states, next(FrozenEncoder(folder)([pieces]))[-1])
    states[:, 0].sum().backward()
    assert [bool(p.grad.any()) for p in encoder.parameters()] == [False, True] * 4


def test_an_encoder_with_few_positions_reads_in_short_windows(tmp_path):
    settings = EncoderSettings(
        name=str(tiny_encoder(tmp_path, positions=16)), sentences_in_context=True
    )
    encoding = Encoder(settings, None).encode(Units("word " * 100, (0, 250), (0,)))
    assert len(encoding.sentences) == 2 and np.isfinite(encoding.document).all()


def test_a_model_that_cannot_be_fetched_is_named_with_a_remedy(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(RstCoherenceError, match=r"hf download nobody/nothing config\.json"):
        encoder_folder("nobody/nothing")


def test_an_unknown_device_is_a_clear_error():
    with pytest.raises(RstCoherenceError, match="is one of"):
        resolve_device("gpu")


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine whose GPU cannot be used")
@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        ("Tesla V100, 580.65.06, 7.0", "cu126"),
        ("NVIDIA A100, 550.54.15, 8.0", "cu126"),
        ("NVIDIA A100, 580.65.06, 8.0", "cu130"),
        ("Field compute_cap is not a valid field to query.", "driver of version 525"),
    ],
)
def test_an_unusable_gpu_is_told_which_build_to_install(
    tmp_path, monkeypatch, capsys, answer, advice
):
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho '{answer}'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in ("kernel_fault", "_best_device"):  # without their memory of earlier answers
        monkeypatch.setattr(devices, name, getattr(devices, name).__wrapped__)
    with pytest.raises(RstCoherenceError, match=advice):
        resolve_device("cuda")
    assert resolve_device("auto") != "cuda" and advice in capsys.readouterr().err


def test_a_published_model_that_lacks_a_file_is_no_network_fault(tmp_path, monkeypatch):
    (tmp_path / "config.json").touch()
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: tmp_path)
    with pytest.raises(RstCoherenceError, match=r"has no model\.safetensors and tokenizer\.json"):
        encoder_folder("somebody/old")


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"model_type": "distilbert", "dim": 24, "n_heads": 2, "n_layers": 1}, "do not fit"),
        ({"num_hidden_layers": 3}, "do not fit"),
        ({"intermediate_size": 40}, "do not fit"),
        ({"model_type": "bart", "is_encoder_decoder": True}, "not a BERT-style"),
    ],
)
def test_an_encoder_never_gets_random_weights(tmp_path, change, fault):
    settings, config = EncoderSettings(name=str(tiny_encoder(tmp_path))), tmp_path / "config.json"
    check_encoder(settings)
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(RstCoherenceError, match=fault):
        check_encoder(settings)


@pytest.mark.parametrize("load", [FrozenEncoder, lambda at: Backbone(at, None, 1, "float32")])
def test_missing_weights_are_named_without_the_check_too(tmp_path, load):
    config = tiny_encoder(tmp_path) / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"num_hidden_layers": 3}))
    with pytest.raises(RstCoherenceError, match=r"do not fit.*layer\.2"):
        load(tmp_path)


def test_encodings_are_known_by_the_precision_that_is_used(tmp_path, monkeypatch):
    asked = EncoderSettings(name=str(tiny_encoder(tmp_path)), precision="bfloat16")
    monkeypatch.setattr(linear, "has_bfloat16", lambda: True)
    assert [as_used(asked, device).precision for device in ("cpu", "cuda")] == [
        "bfloat16",
        "float32",
    ]
    monkeypatch.setattr(linear, "has_bfloat16", lambda: False)
    assert as_used(asked, "cpu").precision == "float32"
    with pytest.raises(RstCoherenceError, match="worker's processor has no bfloat16"):
        Encoder(asked, None)([])


@pytest.mark.parametrize("is_native", [False, True])
def test_bfloat16_is_close_to_float32_and_is_float32_without_the_hardware(is_native, monkeypatch):
    monkeypatch.setattr(linear, "has_bfloat16", lambda: is_native)
    torch.manual_seed(0)
    weight, bias, rows = torch.randn(90, 200), torch.randn(90), torch.randn(30, 200)
    exact, rough = (linear.frozen_linear(weight, bias, p)(rows) for p in ("float32", "bfloat16"))
    assert rough.dtype == torch.float32 and (exact - rough).norm() < 0.005 * exact.norm()
    assert torch.equal(exact, rough) != is_native
