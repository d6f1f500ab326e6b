"""Floors on real silhouettes, through the command line."""

import json

import numpy as np
import pytest

import gaitcore as gc
from gaitcore.cli import main
from gaitcore.sources.folders import scan
from gaitcore.sources.frames import read_frames
from tests.helpers import by_spsolve

pytestmark = pytest.mark.real_data


@pytest.mark.parametrize(
    ("dataset", "file", "method", "probes", "floor"),
    [
        ("casia-c", "casia-c.zip", "svim", 155, 88),
        ("casia-c", "casia-c.zip", "gei", 155, 93),
        ("casia-c", "casia-c.zip", "dynamics", 155, 85),
        ("casia-c", "casia-c.zip", "ensemble", 155, 98.5),
        ("casia-a", "casia-a.zip", "ensemble", 80, 98),
        ("casia-a", "casia-a.zip", "svim", 80, 88),
        ("casia-b", "casia-b", "svim", 42, 70),
    ],
)
def test_rank_1(real_data, tmp_path, dataset, file, method, probes, floor):
    out = tmp_path / "result.json"
    assert (
        main(["benchmark", dataset, str(real_data / file), "--method", method, "--json", str(out)])
        == 0
    )
    places = [probe["rank"] for probe in json.loads(out.read_text())["probes"]]
    assert len(places) == probes
    assert gc.rank_k(places) >= floor


@pytest.mark.slow
def test_the_main_claim_on_all_of_casia_b(real_data):
    gei, svim = gc.compare(gc.load_dataset("casia-b", real_data / "casia-b-64"), ["gei", "svim"])
    assert len(svim.probes) == 124 * 6
    for condition, floor in {"normal": 95, "bag": 80, "coat": 50}.items():
        assert svim.rate(1, condition) >= floor
    assert svim.rate(1, "coat") > 2 * gei.rate(1, "coat")


def test_the_solver_on_real_frames(real_data):
    masks = gc.normalise(
        gc.load_dataset("casia-c", real_data / "casia-c.zip").clips[40].source.load()
    ).masks
    for t in (0.1, 0.5, 5, *range(10, 100, 10)):
        ours = gc.screened_poisson_distance(masks, t)[::9]
        np.testing.assert_allclose(ours, [by_spsolve(m, t) for m in masks[::9]], atol=1e-4, rtol=0)


def test_the_direction_is_found_from_the_feet_alone(real_data):
    clips = gc.load_dataset("casia-a", real_data / "casia-a.zip").clips[::4]
    for clip in clips:
        centred = gc.normalise(clip.source.load()).masks
        turned = gc.clean(gc.Walk(centred[:, :, ::-1])).masks
        assert (turned & centred).sum() > 0.99 * centred.sum()


def test_cycles_are_found_in_nearly_every_long_enough_walk(real_data):
    found = []
    for clip in gc.load_dataset("casia-c", real_data / "casia-c.zip").clips:
        walk = clip.source.load()
        if len(walk) >= 40:
            try:
                found.append(18 < gc.analyse(walk).timing.period < 42)
            except gc.UnusableWalk:
                found.append(False)
    assert np.mean(found) >= 0.98


@pytest.mark.slow
def test_kth_from_its_videos(real_data):
    svim, ensemble = gc.compare(gc.load_dataset("kth", real_data / "kth"), ["svim", "ensemble"])
    assert len(svim.unusable) <= 0.05 * 47 * 4
    assert svim.rate(1, "same") >= 85
    assert svim.rate(1, "clothes") >= 30
    assert min(ensemble.rate(1, "clothes"), ensemble.rate(1, "indoors")) >= 50


def test_a_real_front_view_is_refused_and_side_views_are_not(real_data):
    for folder in scan(real_data / "casia-a.zip"):
        if folder.parts[-1] in ("90_1", "90_2", "90_3", "90_4"):
            with pytest.raises(gc.UnusableWalk, match="front view"):
                gc.check_side_view(gc.clean(read_frames(folder.images)))
        elif folder.parts[-1] == "00_1":
            gc.check_side_view(gc.clean(read_frames(folder.images)))
