import os
from contextlib import closing

import pytest

from rst_coherence.compute.workers import ProcessPool
from rst_coherence.errors import WorkerLostError


def test_a_dead_worker_is_reported_and_replaced():
    with closing(ProcessPool(eval, 1)) as pool:
        first = pool.run("os.getpid()")
        with pytest.raises(ZeroDivisionError):
            pool.run("1 / 0")
        assert pool.run("os.getpid()") == first
        with pytest.raises(WorkerLostError):
            pool.run("os._exit(1)")
        assert pool.run("os.getpid()") not in (first, os.getpid())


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
