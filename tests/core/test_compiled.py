import errno
import os
import runpy
import subprocess
import sys

import pytest
from numba.core.caching import IndexDataCacheFile

SOURCE = """
from pathlens.core.compiled import kernel

@kernel
def answer():
    return {}
"""


def full_disk(*args):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize("write", ["_save_index", "_save_data"])
def test_a_kernel_runs_on_a_full_disk_and_its_older_code_is_not_used_later(
    tmp_path, monkeypatch, write
):
    path = tmp_path / "module.py"

    def run():
        return runpy.run_path(str(path))["answer"]()

    path.write_text(SOURCE.format(1))
    assert run() == 1
    path.write_text(SOURCE.format(22))
    with monkeypatch.context() as patch:
        patch.setattr(IndexDataCacheFile, write, full_disk)
        assert run() == 22
    assert run() == 22


CALLER = """
import heapq, sys
import numpy as np
from called import number
from pathlens.core.compiled import kernel

@kernel
def answer():
    np.random.seed(0)
    heap = list({number(), 50 + np.random.randint(9)})
    heapq.heapify(heap)
    return np.array(heap)[0]

print(answer(), len(answer.stats.cache_hits), "numba.np.linalg" in sys.modules)
"""


def test_a_kept_kernel_loads_without_the_compiler_until_one_that_it_calls_changes(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)

    def run(number):
        source = SOURCE.replace("kernel", "inner_kernel").replace("answer", "number")
        (tmp_path / "called.py").write_text(source.format(number))
        return subprocess.check_output([sys.executable, tmp_path / "caller.py"], text=True).split()

    assert run(1)[:2] == ["1", "0"]
    assert run(1) == ["1", "1", "False"]
    assert run(22)[:2] == ["22", "0"]
