"""The stick figure against the pose model's joints: python -m tests.dynamics.against_the_model VIDEO...

The model finds the joints in the picture, and the stick figure in the mask. Neither is the truth.
"""

import sys

import numpy as np
from joblib import Parallel, delayed
from tabulate import tabulate

import gaitcore as gc
from gaitcore.sources.files import File
from gaitcore.sources.video.decode import open_video
from gaitcore.sources.video.learned import poses
from gaitcore.sources.video.pose import PoseModel

LEGS = np.array([[23, 25, 27], [24, 26, 28]])  # MediaPipe's hip, knee and ankle of each leg


def differences(video):
    """Return the stick figure's minus the model's (thigh, shin, knee), for each fit, frame and leg."""
    seen = poses(open_video(File(video)).frames, PoseModel(gc.choose_segmenter().model))
    found = {time: people[0] for time, _, people in seen if people}
    walk = gc.clean(gc.Walk([pose.body for pose in found.values()], list(found)))
    legs = np.array([found[time].joints[LEGS] for time in walk.times])  # frame, leg, joint, (x, y)
    legs[..., 0] *= np.sign(legs[-1, 0, 0, 0] - legs[0, 0, 0, 0])  # so that forwards is +x
    legs = np.where(legs[:, :1, 2:, :1] > legs[:, 1:, 2:, :1], legs, legs[:, ::-1])  # front first
    bones = np.diff(legs, axis=2)
    theirs = np.degrees(np.arctan2(bones[..., 0], bones[..., 1]))
    each = []
    for refine in (False, True):
        angles = gc.stick_figure(gc.normalise(walk, align_top=0.5).masks, refine=refine).angles
        ours = [[angles[f"{leg}_{b}"] for b in ("thigh", "shin")] for leg in ("front", "rear")]
        thigh, shin = (np.transpose(ours, (2, 0, 1)) - theirs).reshape(-1, 2).T
        each.append([thigh, shin, thigh - shin])
    return np.array(each)


if __name__ == "__main__":
    found = np.concatenate(Parallel(-1)(map(delayed(differences), sys.argv[1:])), axis=-1)
    rows = [
        [fit, bone, np.nanmean(d), np.nanmedian(np.abs(d)), np.sqrt(np.nanmean(d**2))]
        for fit, three in zip(("the paper's", "refined"), found, strict=True)
        for bone, d in zip(("thigh", "shin", "knee"), three, strict=True)
    ]
    print(
        tabulate(
            rows, ["fit", "angle", "mean °", "median size °", "RMS °"], "github", floatfmt=".1f"
        )
    )
