import bz2
import gzip
import io
import os
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from dataclasses import replace

import pytest

from pathlens.core import limits
from pathlens.core.errors import InputError, LimitError
from pathlens.core.io import sources
from pathlens.core.io.sources import list_sources


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def write_tar(path, members):
    with tarfile.open(path, "w:gz") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return path


ARCHIVES = pytest.mark.parametrize(("name", "write"), [("a.zip", write_zip), ("a.tgz", write_tar)])


@pytest.mark.parametrize(("ending", "pack"), [("gz", gzip.compress), ("BZ2", bz2.compress)])
def test_compressed_files_are_unpacked(tmp_path, ending, pack):
    (path := tmp_path / f"Trips.CSV.{ending}").write_bytes(pack(b"a,b"))
    (source,) = list_sources(path)
    assert (source.stem, source.suffix, source.read()) == ("Trips", ".csv", b"a,b")


@ARCHIVES
def test_archives_list_their_data_by_name(tmp_path, name, write):
    members = {"t/b.txt": b"2", "t/a.txt.gz": gzip.compress(b"1"), "LICENSE.txt": b"", "t/._a": b""}
    found = list_sources(write(tmp_path / name, members))
    assert [(source.stem, source.read()) for source in found] == [("a", b"1"), ("b", b"2")]


@ARCHIVES
def test_member_names_never_reach_the_disk(tmp_path, name, write):
    (inner := tmp_path / "inner").mkdir()
    members = {"../out.csv": b"1", f"{tmp_path}/absolute.csv": b"1"}
    for source in list_sources(write(inner / name, members)):
        with source.on_disk() as path:
            assert (path.name, path.read_bytes()) == ("content.csv", b"1")
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == [name]


def test_links_in_a_tar_are_not_followed(tmp_path):
    (tmp_path / "secret.csv").write_text("secret")
    link = tarfile.TarInfo("link.csv")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "secret.csv")
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        archive.addfile(link)
    with pytest.raises(InputError, match="no data files"):
        list_sources(tmp_path / "a.tar")


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz", "a.csv.gz"])
def test_a_damaged_archive_is_named(tmp_path, name):
    (tmp_path / name).write_bytes(gzip.compress(bytes(range(256)) * 9)[:-20])
    with pytest.raises(InputError, match=f"Cannot read .*{name}"):
        list_sources(tmp_path / name)[0].read()


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"nothing\.csv: No such file"):
        list_sources(tmp_path / "nothing.csv")


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.zip", write_zip),
        ("a.tgz", write_tar),
        ("a.gz", lambda path, members: path.write_bytes(gzip.compress(*members.values()))),
    ],
)
def test_a_bomb_is_refused(tmp_path, monkeypatch, name, write):
    monkeypatch.setattr(sources, "_HARMLESS_BYTES", 1000)
    write(tmp_path / name, {"a.csv": b"0" * 2**20})
    with pytest.raises(LimitError, match="for each packed byte"):
        list_sources(tmp_path / name)[0].read()


@pytest.mark.parametrize("limit", ["FILE_BYTES", "UNPACKED_BYTES", "FILES"])
def test_limits_are_checked_before_reading(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, replace(getattr(limits, limit), most=1))
    with pytest.raises(LimitError, match="limit of 1 "):
        list_sources(write_zip(tmp_path / "a.zip", {"a.csv": b"1", "b.csv": b"2"}))


@pytest.mark.parametrize(("write", "name"), [(write_zip, "a.zip"), (write_tar, "a.tar.gz")])
def test_a_path_leads_into_an_archive(tmp_path, write, name):
    write(tmp_path / name, {"n/1.csv": b"1", "./n/2.csv": b"2", "north/3.csv": b"3"})
    assert sorted(file.read() for file in list_sources(tmp_path / name / "n")) == [b"1", b"2"]
    assert [file.read() for file in list_sources(tmp_path / name / "north/3.csv")] == [b"3"]
    with pytest.raises(InputError, match="holds no data files"):
        list_sources(tmp_path / name / "south")


def test_the_next_run_removes_a_tar_that_a_killed_one_left(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    tar = write_tar(tmp_path / "a.tgz", {"a.csv": b"1"})
    code = f"import os, {sources.__name__} as s; held = s.list_sources({str(tar)!r}); os._exit(0)"
    subprocess.run(
        [sys.executable, "-c", code], env=os.environ | {"TMPDIR": str(scratch)}, check=True
    )
    assert any(scratch.iterdir())
    list_sources(tar)
    assert not any(scratch.iterdir())


def test_a_tar_stays_extracted_only_while_its_files_are_in_use(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    last = list_sources(write_tar(tmp_path / "a.tgz", {"a.csv": b"1", "../b.csv": b"2"}))[-1]
    assert last.read() == b"1"
    assert sorted(path.name for path in scratch.glob("*/files/*")) == ["1", "2"]
    del last
    assert not any(scratch.iterdir())
