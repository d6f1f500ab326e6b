import cv2
import numpy as np
import pytest
from scipy import ndimage

from gaitcore import blobs


def random_masks(seed):
    rng = np.random.default_rng(seed)
    noise = ndimage.gaussian_filter(rng.random((6, *rng.integers(1, 50, 2))), rng.uniform(0, 1.5))
    return noise > np.quantile(noise, rng.uniform(0.2, 0.95))


@pytest.mark.parametrize("seed", range(30))
def test_blobs_are_scipys_connected_components(seed):
    for mask in random_masks(seed):
        runs = np.empty((mask.size, 3), np.int32)
        runs = runs[: blobs._find_runs(mask, runs)]
        labels = np.zeros(mask.shape, int)
        for (y, start, stop), blob in zip(runs, blobs._join_runs(runs), strict=True):
            labels[y, start:stop] = blob + 1
        np.testing.assert_array_equal(labels, ndimage.label(mask, np.ones((3, 3)))[0])


@pytest.mark.parametrize("seed", range(30))
def test_a_body_is_whole_blobs_with_a_largest_one_and_its_box_is_opencvs(seed):
    masks = random_masks(seed)
    bodies = np.zeros_like(masks)
    boxes = blobs.copy_bodies(masks, bodies)
    assert boxes.tolist() == [list(cv2.boundingRect(body.view(np.uint8))) for body in bodies]
    np.testing.assert_array_equal(blobs.bounding_boxes(bodies), boxes)
    for mask, body in zip(masks, bodies, strict=True):
        labels = ndimage.label(mask, np.ones((3, 3)))[0]
        np.testing.assert_array_equal(body, np.isin(labels, labels[body]) & mask)
        largest = [np.bincount(labels[part], minlength=1).max() for part in (body, mask)]
        assert largest[0] == largest[1]


@pytest.mark.parametrize(
    ("piece", "kept"),
    [
        (np.s_[50:60, 42:52], True),  # 12 px across, from a body 100 px tall
        (np.s_[50:60, 43:53], False),
        (np.s_[125:135, 20:30], True),  # 25 px down
        (np.s_[126:136, 20:30], False),
        (np.s_[50:53, 32:35], True),  # 9 px beside 1,000
        (np.s_[50:57, 32:33], False),
    ],
)
def test_the_reach_and_the_size_of_a_speck_are_the_manuals(piece, kept):
    mask = np.zeros((1, 150, 80), bool)
    mask[0, :100, 20:30] = mask[0][piece] = True
    body = np.zeros_like(mask)
    blobs.copy_bodies(mask, body)
    assert body[0][piece].all() == kept
