import errno
import os
import runpy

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
