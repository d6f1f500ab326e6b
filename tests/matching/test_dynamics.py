"""The method as a whole, and the three defences of the paper's section 4.5."""

from dataclasses import replace

import numpy as np
import pytest

import gaitcore as gc

PEOPLE = range(10)


def walk(person, seed, speed=5, frames=110):
    camera = gc.Camera(rows=160, columns=160)
    recording = gc.simulate_walk(
        person, speed_kmh=speed, treadmill=True, frames=frames, camera=camera, seed=seed
    )
    return replace(recording.walk, speed=f"{speed}km")


describe = gc.Dynamics().describe


@pytest.fixture(scope="module")
def gallery():
    return [(f"p{person}", describe(walk(person, 0))) for person in PEOPLE]


@pytest.fixture(scope="module")
def development():
    return [(f"d{p}", describe(walk(p, 0, speed))) for p in range(20, 29) for speed in (3, 5)]


def hits(method, probes):
    return np.sum(gc.ranks(method.score(probes), PEOPLE) == 1)


@pytest.mark.parametrize("fusion", [False, True])
def test_both_classifiers_work_and_the_transform_bridges_speeds(gallery, development, fusion):
    same, slow = ([describe(walk(person, 1, speed)) for person in PEOPLE] for speed in (5, 3))
    plain, transformed = (
        gc.Dynamics(fusion=fusion, transform=t).fit(development, gallery) for t in (False, True)
    )
    assert hits(plain, same) == hits(transformed, same) == 10
    assert hits(transformed, slow) >= max(8, hits(plain, slow))
    own = [np.diag(m.both_scores(slow)[1]).mean() for m in (plain, transformed)]
    assert own[1] > own[0]  # the distance to oneself shrinks
    assert plain.notes_ == transformed.notes_ == []


def test_it_says_what_it_had_to_leave_out(gallery, development):
    alone = gc.Dynamics(fusion=True).fit([], gallery[:2])
    assert [note.split(":")[0] for note in alone.notes_] == [
        "the speed transform was left out",
        "PCA and LDA were left out",
        "the fusion weights are equal",
    ]
    assert alone.score([describe(walk(1, 1))]).argmax() == 1
    unlabelled = [(person, d | {"speed": np.array("")}) for person, d in gallery]
    assert "no speed labels" in gc.Dynamics(fusion=True).fit(development, unlabelled).notes_[0]
    method = gc.Dynamics(fusion=True).fit(development, gallery)
    assert hits(method, [d for _, d in unlabelled]) == 10
    assert "likeliest" in method.notes_[0]


def test_defence_against_spikes():
    good = walk(0, 1)
    masks = good.masks.copy()
    masks[7::13, 112:134, 95:135] = True  # a blob joins the front shin, for one frame at a time
    damage = [
        np.abs(
            gc.analyse(gc.Walk(masks), alpha=a, refine=False).signals["thigh_phase"]
            - gc.analyse(good, alpha=a, refine=False).signals["thigh_phase"]
        )[7::13].mean()
        for a in (3, 1e9)
    ]
    assert damage[0] < damage[1] / 3


def test_defence_against_an_occluded_part(gallery, development):
    probes = []
    for person in PEOPLE:
        hidden = gc.normalise(walk(person, 1), align_top=0.5)
        hidden.masks[:, 58:69] = False  # a railing at the waist
        probes.append(describe(replace(hidden, cleaned=False)))
    assert np.isnan(probes[0]["cycles"]).any()
    assert hits(gc.Dynamics(fusion=True).fit(development, gallery), probes) >= 9


def test_defence_against_a_ruined_cycle(gallery, development):
    probes = [describe(walk(person, 1)) for person in PEOPLE]
    for probe in probes:  # one cycle becomes somebody else's, to the letter
        probe["cycles"][0] = gallery[0][1]["cycles"][0]
    median, minimum = (
        gc.Dynamics(criterion=c).fit(development, gallery) for c in ("median", "minimum")
    )
    assert hits(median, probes) == 10
    assert hits(minimum, probes) <= 2
