"""No command destroys a file that it did not write."""

import json
import os
import stat

import numpy as np
import pytest

import gaitcore as gc
from gaitcore.cli import main
from tests.helpers import puppet, save


@pytest.fixture
def home(tmp_path, monkeypatch):
    for person in range(2):
        for role, start in (("gallery", 0), ("probe/same", 0.3)):
            save(tmp_path / "set" / role / f"p{person}/a", puppet(person, frames=14, start=start))
    (tmp_path / "a.mov").write_bytes(b"\0\0\0\x14ftyp\xff")
    (tmp_path / "notes.ipynb").write_text('{"cells": []}')
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/report.html").write_text("my thesis")
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("identify set/gallery --json a.mov b.mov", "not a JSON file"),
        ("identify set/gallery a.mov --json a.mov", "an input"),
        ("benchmark folder set --json notes.ipynb", "not a JSON file"),
        ("benchmark folder set --json .", "a folder"),
        ("benchmark folder set --json a.mov/out.json", "not a folder"),
        ("inspect set/gallery/p0/a --out set/gallery/p0/a/001.png", "not a sheet"),
        ("reproduce --quick --out mine", "would be replaced"),
        ("reproduce --quick --out a.mov", "not a folder"),
    ],
)
def test_a_bad_output_is_refused_before_any_work(home, capsys, monkeypatch, words, cause):
    monkeypatch.setattr(gc.Walk, "__post_init__", lambda _: pytest.fail("the work began"))
    before = contents(home)
    assert main(words.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert contents(home) == before


def test_its_own_outputs_are_replaced_and_a_tilde_is_the_home_folder(home):
    for _ in range(2):
        assert main(["benchmark", "folder", "~/set", "--method", "gei", "--json=~/out"]) == 0
        assert main(["inspect", "~/set/gallery/p0/a", "--out", "~/sheet.png"]) == 0
    assert json.loads((home / "out").read_text())["method"] == "gei"
    assert not (home / "~").exists()


@pytest.mark.skipif(os.name == "nt", reason="Windows has other permissions and links")
def test_permissions_and_links_are_kept(tmp_path):
    real, soft, hard = (tmp_path / name for name in ("real", "soft", "hard"))
    real.touch()
    real.chmod(0o640)
    soft.symlink_to(real)
    gc.write_whole(soft, "one")
    assert (soft.is_symlink(), real.read_text()) == (True, "one")
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
    hard.hardlink_to(real)
    gc.write_whole(real, "two")
    assert hard.read_text() == "two"


def test_figures_that_would_mean_nothing_are_refused(home):
    save(home / "set/probe/same/p0/b", puppet(0, frames=14), "frame{}.bmp")
    with pytest.raises(gc.GaitError, match=r"p0.b: this probe is the same walk as .*gallery"):
        gc.benchmark(gc.load_dataset("folder", "set"), "gei")
    dataset = gc.load_dataset("folder", "set")
    dataset.clips = [clip for clip in dataset.clips if clip.subject == "p1"]
    with pytest.raises(gc.GaitError, match="p1 is the only person"):
        gc.benchmark(dataset, "gei")


def test_a_misspelled_name_is_an_error_and_not_another_answer():
    with pytest.raises(gc.GaitError, match="the conditions are normal, bag, coat"):
        gc.stored_results("casia-b")["GEI"].rate(1, "Bag")
    with pytest.raises(gc.GaitError, match="median, mean, minimum"):
        gc.cycle_distances(np.ones((1, 1, 1)), np.ones((1, 1, 1, 1)), criterion="min")
