import json
from collections import Counter

import numpy as np
import pytest

import gaitcore as gc
from gaitcore.cli import main


def test_tum_gaid_has_the_real_sets_sizes():
    (trial,) = gc.make_trials(gc.simulate_dataset("tum-gaid"))
    assert len(trial.gallery) == 155 * 4
    assert len({clip.subject for clip in trial.development}) == 150
    assert Counter(kind for kind, _ in trial.probes) == {
        "N": 310,
        "B": 310,
        "S": 310,
        "TN": 32,
        "TB": 32,
        "TS": 32,
    }


def test_ou_isir_pairs_speeds_within_walking_and_within_running():
    trials = gc.make_trials(gc.simulate_dataset("ou-isir-a"))
    assert [len(trial.gallery) for trial in trials] == [25] * 9
    assert [len(trial.probes) for trial in trials] == [150] * 6 + [75] * 3
    assert {clip.subject for clip in trials[0].development} == {f"{n:05}" for n in range(1, 10)}
    assert {kind for kind, _ in trials[-1].probes} == {"8km", "9km", "10km"}


def test_a_walk_depends_on_the_seed_but_not_on_the_cohorts_size():
    small, large, other = (
        gc.simulate_dataset("tum-gaid", size, seed).clips[25].source.load().masks
        for size, seed in ((2, 0), (1550, 0), (2, 1))
    )
    np.testing.assert_array_equal(small, large)
    assert not np.array_equal(small, other)


@pytest.mark.parametrize(
    ("name", "subjects", "first"),
    [
        ("tum-gaid", 5, "p001/n01/001.png"),
        ("ou-isir-a", 2, "TreadmillDatasetA/00001/gallery_2km/00000001.png"),
    ],
)
def test_what_is_written_loads_as_what_was_simulated(tmp_path, name, subjects, first):
    folder, out = tmp_path / "set", tmp_path / "result.json"
    assert (
        main(
            [
                "simulate",
                name,
                str(folder),
                "--subjects",
                str(subjects),
                "--seed",
                "4",
                "--jobs",
                "2",
            ]
        )
        == 0
    )
    assert (folder / first).is_file()
    loaded, simulated = gc.load_dataset(name, folder), gc.simulate_dataset(name, subjects, 4)
    (note,) = loaded.notes
    assert note.startswith(("people not on disk: p006, p007", "people not on disk: 32 of 34"))
    assert [(c.subject, c.sequence) for c in loaded.clips] == [
        (c.subject, c.sequence) for c in simulated.clips
    ]
    for a, b in list(zip(loaded.clips, simulated.clips, strict=True))[::7]:
        read, made = a.source.load(), b.source.load()
        np.testing.assert_array_equal(read.masks, made.masks)
        assert read.speed == made.speed
    assert main(["benchmark", name, str(folder), "--method", "gei", "--json", str(out)]) == 0
    assert json.loads(out.read_text())["simulated"] is True


def test_a_users_files_are_never_overwritten(tmp_path, capsys):
    (tmp_path / "thesis.txt").write_text("mine")
    for target in (tmp_path, tmp_path / "thesis.txt"):
        assert main(["simulate", "tum-gaid", str(target), "--subjects", "1"]) == 1
        assert "already holds" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_the_simulator_is_frozen():
    """Stored results rest on these very people, so a change to them must be deliberate."""
    clips = [
        gc.simulate_dataset(name, 2).clips[i]
        for name in ("tum-gaid", "ou-isir-a")
        for i in (0, 3, 17)
    ]
    areas = [clip.source.load().masks.sum() for clip in clips]
    assert areas == pytest.approx([230940, 206259, 205947, 1041779, 769095, 659345], rel=1e-4)
