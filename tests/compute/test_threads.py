import sys

import pytest

from rst_coherence.compute.threads import limit_threads


@pytest.fixture
def torch(monkeypatch):
    import torch

    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    earlier = torch.get_num_threads()
    torch.set_num_threads(3)
    yield torch
    torch.set_num_threads(earlier)


def test_the_callers_count_comes_back_after_nesting_and_an_error(torch):
    with pytest.raises(ZeroDivisionError), limit_threads():
        with limit_threads():
            assert torch.get_num_threads() == 1
        assert torch.get_num_threads() == 1
        raise ZeroDivisionError
    assert torch.get_num_threads() == 3


def test_the_users_own_limit_stands(torch, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    with limit_threads():
        assert torch.get_num_threads() == 3


def test_torch_is_limited_when_it_is_first_imported_inside(torch, monkeypatch, tmp_path):
    # A stand-in, since a process can import the real one only once.
    (tmp_path / "torch.py").write_text(
        "counts = [8]\nset_num_threads = counts.append\nget_num_threads = lambda: counts[-1]"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "torch")
    finders = list(sys.meta_path)
    with limit_threads():
        assert "torch" not in sys.modules
        import torch as imported

        assert imported.get_num_threads() == 1
    assert imported.get_num_threads() == 8 and sys.meta_path == finders
