import cv2
import numpy as np
import pytest

import gaitcore as gc
from gaitcore.dynamics.stick_figure import leg_bones
from tests.dynamics.accuracy import summary


def drawn(thighs, shins, height=256):
    """Draw a trunk and two legs with known angles."""
    mask, hip = np.zeros((height, height), np.uint8), np.array([0.5, 0.47]) * height
    cv2.line(mask, (height // 2, 20), np.int32(hip), 1, 30)
    for knee, ankle in zip(*leg_bones(np.array(thighs), np.array(shins)), strict=True):
        points = np.int32(np.round([hip, hip + height * knee, hip + height * ankle]))
        cv2.polylines(mask, [points], False, 1, 20)
    return mask > 0


def fitted(poses):
    angles = gc.stick_figure(np.array([drawn(pose[:2], pose[2:]) for pose in poses])).angles
    return np.transpose(
        [angles[f"{leg}_{b}"] for b in ("thigh", "shin") for leg in ("front", "rear")]
    )


def test_a_swing_of_known_angles_is_found_even_once_the_knees_have_crossed():
    poses = np.linspace([25, -15, 20, -35], [3, 20, -3, -45], 12)
    np.testing.assert_allclose(fitted(poses), poses, atol=4)


def test_nothing_is_clipped():
    thigh, _, shin, _ = fitted([[45, -25, -45, -45]] * 3)[1]
    assert thigh - shin == pytest.approx(90, abs=6)


def test_refining_is_nearer_the_simulators_truth_than_the_papers_fit():
    ours, papers = (summary(range(500, 504), (3, 6), refine=refine) for refine in (True, False))
    assert ours["thigh RMS °"] < papers["thigh RMS °"]
    assert ours["shin RMS °"] < 0.75 * papers["shin RMS °"]


@pytest.mark.real_data
def test_real_knees_stay_within_a_walkers_range(real_data):
    within = []
    for clip in gc.load_dataset("casia-b", real_data / "casia-b-64/people-001-074.zip").clips:
        if clip.sequence == "nm-01" and clip.subject != "005":  # whose walks are a few frames long
            signals = gc.analyse(clip.source.load()).signals
            knees = np.array([signals["near_knee_angle"], signals["far_knee_angle"]])
            within.append(knees.min() >= -10 and 45 < knees.max() <= 80)
    assert np.mean(within) >= 0.9
