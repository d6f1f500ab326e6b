import shutil

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import gaitcore as gc
from gaitcore.sources.names import frame_times
from tests.helpers import puppet, save

MASKS = puppet(frames=12)
MASKS[3] = False


def coloured(body, background):
    return lambda mask: np.where(mask[..., None], body, background).astype(np.uint8)


def palette(mask):
    image = Image.fromarray(mask.astype(np.uint8)).convert("P")
    image.putpalette([0, 0, 0, 128, 0, 0])
    return image


def rotated(mask):
    return np.rot90(mask) * np.uint8(255)


def grown(mask, pixels):
    return ndimage.binary_dilation(mask, np.ones((3, 3)), pixels)


def shadow(mask):
    return grown(mask, 9) & (np.arange(150)[:, None] > 128)


class Seconds:
    def format(self, frame):
        return f"{3 + 0.04 * frame:g}.png"  # 3.04, 3.08, 3.12, 3.16, 3.2


PARTS = 1 + np.digitize(np.arange(150), [40, 80, 118])[:, None]
TURN = Image.Exif()
TURN[0x0112] = 6
SAVED_AS = {
    "0 and 255": {},
    "0 and 1": {"encode": lambda m: m.astype(np.uint8)},
    "1 bit": {"encode": lambda m: m},
    "16 bits": {"encode": lambda m: m * np.uint16(65535)},
    "16 bits, 0 and 1": {"encode": lambda m: m.astype(np.uint16)},
    "float": {"name": "{}.tif", "encode": lambda m: m.astype(np.float32)},
    "float on NaN": {"name": "{}.tif", "encode": lambda m: np.where(m, 1, np.nan).astype("f4")},
    "RGB": {"encode": coloured([255] * 3, [0] * 3)},
    "RGB, 0 and 1": {"encode": coloured([1] * 3, [0] * 3)},
    "blue": {"encode": coloured([0, 0, 255], [0] * 3)},
    "RGBA": {"encode": coloured([255] * 4, [0, 0, 0, 255])},
    "opacity alone": {"encode": coloured([0, 0, 0, 255], [0] * 4)},
    "palette": {"encode": palette},
    "dark on light": {"encode": lambda m: ~m * np.uint8(255)},
    "JPEG": {"name": "{:03}.jpg", "quality": 75},
    "JPEG, dark on light": {"name": "{}.JPEG", "encode": coloured([0] * 3, [255] * 3)},
    "turned by its metadata": {"name": "{}.jpg", "encode": rotated, "exif": TURN},
    "unpadded numbers": {"name": "frame{}.png"},
    "upper case": {"name": "F{}.PNG"},
    "decimal seconds": {"name": Seconds()},
    "part labels": {"encode": lambda m: (m * PARTS).astype(np.uint8)},
    "part labels, 16 bits": {"encode": lambda m: (m * PARTS).astype(np.uint16)},
    "part labels up to 255": {"encode": lambda m: (m * (51 * PARTS + 51)).astype(np.uint8)},
    "a label with a border": {"encode": lambda m: np.uint8(np.where(m, 15, 255 * grown(m, 3)))},
    "a label with a thin border": {
        "encode": lambda m: np.uint8(np.where(m, 15, 255 * grown(m, 1)))
    },
    "with a shadow at 127": {"encode": lambda m: np.uint8(np.where(m, 255, 127 * shadow(m)))},
    "bitmap": {"name": "{}.bmp"},
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_gives_the_same_walk(tmp_path, form):
    walk = gc.read_walk(save(tmp_path, MASKS, **SAVED_AS[form]))
    np.testing.assert_array_equal(walk.masks, MASKS)
    np.testing.assert_array_equal(walk.times + (form == "decimal seconds"), np.arange(1, 13))


@pytest.mark.parametrize("archive", [None, "zip", "gztar", "tar"])
def test_wrappers_stray_files_and_accents_do_no_harm(tmp_path, archive):
    folder = save(tmp_path / "Kovač 步态" / "wrapper", MASKS)
    for stray in (".DS_Store", "._001.png", "Thumbs.db", "notes.txt", "../__MACOSX/x/._002.png"):
        (folder / stray).parent.mkdir(parents=True, exist_ok=True)
        (folder / stray).write_bytes(b"\0\5junk")
    path = (
        shutil.make_archive(tmp_path / "hoja č", archive, folder.parent)
        if archive
        else folder.parent
    )
    np.testing.assert_array_equal(gc.read_walk(path).masks, MASKS)


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def photograph(path):
    y, x = np.mgrid[:150, :260]
    scene = 120 + 0.2 * x + np.random.default_rng(0).normal(0, 4, x.shape) - 0.1 * y
    Image.fromarray(np.where(MASKS[0], 30, scene).astype(np.uint8)).save(path)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.write_bytes(b""), "not an image"),
        (lambda path: path.write_text("<html>"), "not an image"),
        (lambda path: path.write_bytes(path.read_bytes()[:150]), "corrupt"),
        (flip_a_byte, "corrupt"),
        (lambda path: Image.new("L", (9, 9)).save(path), "mixed frame sizes"),
        (lambda path: Image.new("1", (7000, 7000)).save(path), "limit"),
        (photograph, "photograph"),
    ],
)
def test_a_bad_file_is_named_in_one_line(tmp_path, capfd, damage, cause):
    damage(save(tmp_path, MASKS) / "005.png")
    with pytest.raises(gc.UnusableWalk, match=rf"005\.png: .*{cause}") as caught:
        gc.read_walk(tmp_path)
    assert "\n" not in str(caught.value)
    assert capfd.readouterr().err == ""


def test_a_truncated_jpeg_is_not_filled_in(tmp_path):
    path = save(tmp_path, MASKS, "{}.jpg") / "5.jpg"
    path.write_bytes(path.read_bytes()[:-400])
    with pytest.raises(gc.UnusableWalk, match=r"5\.jpg: corrupt"):
        gc.read_walk(tmp_path)


@pytest.mark.parametrize(
    ("names", "times"),
    [
        (
            ["001-nm-01-090-045", "001-nm-01-090-046", "001-nm-01-090-047", "001-nm-01-090-050"],
            [45, 46, 47, 50],
        ),
        (["t1000", "t1033", "t1067", "t1133"], [0, 1, 2, 4]),
        (["a", "b", "c"], [0, 1, 2]),
        (["1.8", "1.9", "2.0"], [0, 1, 2]),
        (["cam1.8", "cam1.9", "cam1.10", "cam1.12"], [8, 9, 10, 12]),
        (["1", "2", "3", "20270101"], [0, 1, 2, 3]),
    ],
)
def test_frame_numbers_become_times(names, times):
    assert frame_times(names).tolist() == times


@pytest.mark.parametrize(
    "copy", ["{:03}.jpg", "{:03} - Copy.png", "{:03} (1).png", "Copy of {:03}.png"]
)
def test_each_frame_twice_is_one_walk(tmp_path, copy):
    walk = gc.read_walk(save(save(tmp_path, MASKS), MASKS, copy))
    np.testing.assert_array_equal(walk.masks, MASKS)
    np.testing.assert_array_equal(walk.times, np.arange(1, 13))


@pytest.mark.parametrize(
    "names",
    [
        ("a_{}.png", "b_{}.png"),
        ("cam1_{}.png", "cam2_{}.png"),
        ("001-nm-01-090-{:03}.png", "001-nm-02-090-{:03}.png"),
        ("{}.png", "{}.jpg"),
    ],
)
def test_two_walks_in_a_folder_are_refused(tmp_path, names):
    save(save(tmp_path, MASKS, names[0]), puppet(1, frames=12), names[1])
    with pytest.raises(gc.UnusableWalk, match="each walk in a folder of its own"):
        gc.read_clip(tmp_path)[0]


def gei(person):
    return np.uint8(255 * gc.normalise(gc.simulate_walk(person).walk).masks.mean(axis=0))


def test_a_gei_beside_the_frames_is_passed_over_and_geis_alone_are_named(tmp_path):
    Image.fromarray(gei(0)).save(save(tmp_path / "walk", MASKS) / "001_gei.png")
    np.testing.assert_array_equal(gc.read_clip(tmp_path / "walk")[0].masks, MASKS)
    folder = save(tmp_path / "means", map(gei, range(9)), encode=lambda image: image)
    for path in (folder, folder / "001.png"):
        with pytest.raises(gc.UnusableWalk, match="such as a GEI"):
            gc.read_clip(path)[0]


def test_soft_masks_are_not_taken_for_averages():
    soft = ndimage.gaussian_filter(MASKS.astype(float), (0, 2, 2))
    assert np.mean(gc.Walk(soft).masks != MASKS) < 0.003


@pytest.mark.parametrize("name", ["walk.gif", "walk.tif", "walk.webp"])
def test_an_image_with_many_frames_is_a_walk(tmp_path, name):
    first, *rest = (Image.fromarray(mask * np.uint8(255)) for mask in MASKS)
    first.save(tmp_path / name, save_all=True, append_images=rest, lossless=True)
    for path in (tmp_path / name, tmp_path):
        np.testing.assert_array_equal(gc.read_clip(path)[0].masks, MASKS)


@pytest.mark.parametrize("way", [1, -1])
def test_tight_crops_of_differing_sizes_give_the_same_template(tmp_path, way):
    walk = gc.clean(gc.simulate_walk(2).walk)
    crops = [mask[ndimage.find_objects(np.uint8(mask))[0]][:, ::way] for mask in walk.masks]
    ours, true = (gc.normalise(w).masks for w in (gc.read_walk(save(tmp_path, crops)), walk))
    assert np.sum(ours & true) > 0.97 * np.sum(ours | true)


def test_two_people_or_a_body_that_jumps_are_refused():
    one, other = (puppet(p, size=(150, 600), x0=x) for p, x in ((0, 45), (1, 330)))
    with pytest.raises(gc.UnusableWalk, match="two people"):
        gc.clean(gc.Walk(one | other))
    with pytest.raises(gc.UnusableWalk, match="jumps across the picture at frame 40"):
        gc.clean(gc.Walk(np.concatenate([one, one])))
