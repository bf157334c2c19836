import doctest
import inspect
import re
from dataclasses import fields
from pathlib import Path

import pytest

import pathlens.core
from pathlens.core import KPaths, elbow
from pathlens.core.io.options import ReadOptions

DATA = Path(__file__).parents[3] / "data"
READERS = ("match", "read_network", "read_tracks", "read_trips")


@pytest.mark.parametrize("name", pathlens.core.__all__)
def test_the_example_of_each_public_name_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").symlink_to(DATA)
    text = inspect.getdoc(getattr(pathlens.core, name))
    example = doctest.DocTestParser().get_doctest(text, {}, name, None, None)
    result = doctest.DocTestRunner().run(example)
    assert result.attempted and not result.failed


@pytest.mark.parametrize("name", sorted(set(pathlens.core.__all__) - {"PathlensError"}))
def test_every_keyword_is_explicit_and_documented(name):
    public = getattr(pathlens.core, name)
    section = inspect.getdoc(public).split("Parameters\n----------\n")[1].split("\n\n")[0]
    headings = re.findall(r"^\w+(?:, \w+)*", section, re.MULTILINE)
    assert set(", ".join(headings).split(", ")) == set(inspect.signature(public).parameters)


@pytest.mark.parametrize("name", READERS)
def test_every_reader_takes_every_reading_option(name):
    keywords = inspect.signature(getattr(pathlens.core, name)).parameters
    assert {field.name for field in fields(ReadOptions)} <= set(keywords)


def test_elbow_takes_the_keywords_of_k_paths_with_their_defaults():
    usual = {name: one.default for name, one in inspect.signature(elbow).parameters.items()}
    wanted = {name: value for name, value in KPaths().get_params().items() if name != "k"}
    assert {name: usual[name] for name in wanted} | {"network": None} == wanted
