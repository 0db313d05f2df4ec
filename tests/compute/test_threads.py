from concurrent.futures import ThreadPoolExecutor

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


def test_a_pools_threads_are_limited_and_leave_the_count_as_it_was(torch):
    count = limit_threads()(torch.get_num_threads)
    with limit_threads(), ThreadPoolExecutor(2) as pool:
        assert {pool.submit(count).result() for _ in range(4)} == {1}
        assert torch.get_num_threads() == 1
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(torch.get_num_threads).result() == torch.get_num_threads() == 3
