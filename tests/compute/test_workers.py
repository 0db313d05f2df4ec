import os
from contextlib import closing

import pytest

from rst_coherence.compute import workers
from rst_coherence.compute.workers import ProcessPool, pool_size, start_early
from rst_coherence.errors import UnavailableError


def test_a_dead_worker_is_replaced_but_not_for_ever(tmp_path):
    marker = tmp_path / "died"
    die_once = f"42 if os.path.exists(r'{marker}') else (open(r'{marker}', 'w'), os._exit(1))"
    with closing(ProcessPool(eval, 1)) as pool:
        assert pool.run(die_once) == 42
        assert pool.run("os.getpid()") != os.getpid()
        with pytest.raises(ZeroDivisionError):
            pool.run("1 / 0")
        with pytest.raises(UnavailableError, match="died 3 times"):
            pool.run("os._exit(1)")


def test_a_pool_takes_over_a_worker_that_was_started_early():
    start_early(1, ["colorsys"])
    with closing(ProcessPool(eval, 1)) as pool:
        assert pool.run("'colorsys' in __import__('sys').modules")


def test_a_few_units_get_extra_workers_unless_the_user_chose(monkeypatch):
    monkeypatch.setattr(workers, "default_workers", lambda: 2)
    monkeypatch.setattr(workers, "_memory_allows", lambda: 8)
    assert [pool_size(None, n) for n in (1, 2, 3, 4, 5, 1001, None)] == [1, 2, 3, 2, 3, 2, 2]
    assert pool_size(2, 5) == 2


USERS_FILE = """
import multiprocessing

class Fussy(Exception):
    def __init__(self, what, why):
        super().__init__(f"{what} is {why}")

class Mine:
    def __call__(self, fails):
        if fails:
            raise Fussy("it", "wrong")
        child = multiprocessing.Process(target=int)
        child.start()
        child.join()
        return child.exitcode
"""


def test_a_users_class_may_start_processes_and_raise_its_own_errors(tmp_path, monkeypatch):
    (tmp_path / "users_file.py").write_text(USERS_FILE)
    monkeypatch.syspath_prepend(tmp_path)
    from users_file import Mine

    with closing(ProcessPool(Mine(), 1)) as pool:
        assert pool.run(False) == 0
        with pytest.raises(RuntimeError, match="Fussy: it is wrong") as raised:
            pool.run(True)
        assert 'users_file.py", line 11' in raised.value.__notes__[0]
    (tmp_path / "users_file.py").unlink()
    with closing(ProcessPool(Mine(), 1)) as pool, pytest.raises(ModuleNotFoundError):
        pool.run(False)
