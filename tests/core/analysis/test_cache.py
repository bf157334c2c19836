import pickle
import shutil
import sqlite3

import diskcache
import numpy as np
import pytest

from pathlens.core.analysis.cache import Cache, Recent


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def change_rows(folder, assignments, *values):
    with sqlite3.connect(folder / "cache.db") as connection:
        connection.execute(f"UPDATE Cache SET {assignments}", values)


def test_a_value_is_computed_once_and_outlives_the_process(tmp_path):
    Cache(tmp_path).arrays(("density", 1), lambda: {"trips": np.arange(3)})
    assert Cache(tmp_path).arrays(("density", 1), dict)["trips"].tolist() == [0, 1, 2]
    assert Cache(tmp_path).read(("density", 2)) is None


@pytest.mark.parametrize(
    "damage",
    [
        shutil.rmtree,
        lambda folder: [file.write_bytes(b"rubbish" * 999) for file in folder.iterdir()],
        lambda folder: change_rows(folder, "value = CAST(value || 'x' AS BLOB)"),
    ],
)
def test_a_damaged_cache_is_rebuilt_unnoticed(tmp_path, damage):
    Cache(folder := tmp_path / "cache").write("key", b"old")
    damage(folder)
    assert Cache(folder).blob("key", lambda: b"new") == b"new"
    assert Cache(folder).blob("key", lambda: b"newer") == b"new"


def test_a_damaged_cache_takes_no_other_file_with_it(tmp_path):
    (tmp_path / "cache.db").write_bytes(b"rubbish" * 999)
    (tmp_path / "notes.txt").touch()
    assert Cache(tmp_path).read("key") is None
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_the_cache_uses_no_write_ahead_log_even_if_it_once_did(tmp_path):
    diskcache.Cache(tmp_path).close()
    Cache(tmp_path).write("key", b"value")
    assert Cache(tmp_path).read("key") == b"value"
    with sqlite3.connect(tmp_path / "cache.db") as connection:
        assert connection.execute("PRAGMA journal_mode").fetchone() == ("delete",)


def test_a_pickle_in_the_cache_is_never_loaded(tmp_path):
    Cache(folder := tmp_path / "cache").write("key", b"value")
    change_rows(folder, "mode = 4, value = ?", pickle.dumps(Touch(tmp_path / "ran")))
    assert Cache(folder).read("key") is None
    assert not (tmp_path / "ran").exists()


def test_a_row_cannot_name_a_file_to_read_or_delete(tmp_path):
    (other := tmp_path / "other.txt").write_text("not the cache's")
    Cache(folder := tmp_path / "cache").write("key", b"value")
    change_rows(folder, "mode = 2, value = NULL, filename = ?", str(other))
    assert Cache(folder).blob("key", lambda: b"new") == b"new"
    assert other.exists()


def test_memory_keeps_only_what_was_used_last():
    recent = Recent(2)
    for key in "abac":
        recent.get(key, key.upper)
    assert [recent.get(key, str) for key in "acb"] == ["A", "C", ""]
