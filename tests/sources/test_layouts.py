import shutil
import zipfile

import numpy as np
import pytest

import gaitcore as gc
from tests.helpers import puppet, save

WALKS = {
    (s, q): puppet(int(s), frames=2, start=i / 7)
    for s in ("001", "010")
    for i, q in enumerate(["fn00", "fq01"])
}


@pytest.fixture
def plain(tmp_path):
    for (subject, sequence), masks in WALKS.items():
        save(tmp_path / "plain" / subject / sequence, masks)
    return tmp_path / "plain"


def by_person(plain, kind, with_folder=True):
    out = plain.with_name("people")
    for person in plain.iterdir():
        root, base = (plain, person.name) if with_folder else (person, None)
        shutil.make_archive(out / person.name, kind, root, base)
    return out


def zipped(folder, wrapped=False):
    root, base = (folder.parent, folder.name) if wrapped else (folder, None)
    return shutil.make_archive(folder.with_name("download"), "zip", root, base)


PACKED = {
    "folder": lambda plain: plain,
    "wrapped folder": lambda plain: plain.parent,
    "zip": zipped,
    "wrapped zip": lambda plain: zipped(plain, wrapped=True),
    "tar.gz a person": lambda plain: by_person(plain, "gztar"),
    "zip a person, no folder inside": lambda plain: by_person(plain, "zip", with_folder=False),
    "tar.gz a person in a zip": lambda plain: zipped(by_person(plain, "gztar"), wrapped=True),
    "zip a person in a zip": lambda plain: zipped(by_person(plain, "zip")),
    "archives beside their contents": lambda plain: by_person(plain, "gztar").parent,
}


@pytest.mark.parametrize("form", PACKED)
def test_every_packing_gives_the_same_walks(plain, form):
    clips = gc.load_dataset("casia-c", PACKED[form](plain)).clips
    assert [(clip.subject, clip.sequence) for clip in clips] == list(WALKS)
    for clip, masks in zip(clips, WALKS.values(), strict=True):
        np.testing.assert_array_equal(clip.source.load().masks, masks)
    assert [clip.source.load().speed for clip in clips[:2]] == ["normal", "quick"]


@pytest.mark.parametrize(
    ("name", "folder", "other", "label"),
    [
        ("casia-a", "fyc/00_3", "fyc/45_1", ("fyc", "00_3")),
        ("casia-b", "001/bg-02/090", "001/bg-02/054", ("001", "bg-02")),
        ("folder", "probe/night/Zoë/a 1", "probe/night/Zoë/.old", ("Zoë", "probe/night/a 1")),
    ],
)
def test_labels_come_from_the_folders_and_other_views_are_passed_over(
    tmp_path, name, folder, other, label
):
    for path in (folder, other):
        save(tmp_path / path, puppet(frames=1))
    dataset = gc.load_dataset(name, tmp_path)
    assert [(clip.subject, clip.sequence) for clip in dataset.clips] == [label]
    assert not any("do not fit" in note for note in dataset.notes)


def test_a_wrong_layout_names_the_path_and_shows_the_right_one(plain):
    with pytest.raises(gc.GaitError, match=r"plain: not the casia-b layout.*001/nm-01.*fn00"):
        gc.load_dataset("casia-b", plain)


def test_missing_sequences_strays_and_broken_archives_are_reported(plain):
    save(plain / "001" / "holiday", puppet(frames=1))
    (plain / "002.zip").write_bytes(b"PK half a download")
    notes = "\n".join(gc.load_dataset("casia-c", plain).notes)
    assert "002.zip: cannot be read" in notes
    assert "010 (fn01 fn02 fn03 fs00 fs01 fq00 fb00 fb01)" in notes
    assert "holiday" in notes


def test_a_truncated_download_is_one_line(plain):
    archive = by_person(plain, "gztar") / "001.tar.gz"
    archive.write_bytes(archive.read_bytes()[:-300])
    with pytest.raises(gc.GaitError, match=r"001\.tar\.gz: cannot be read \([^\n]+\)$"):
        gc.load_dataset("casia-c", archive)


def test_two_different_walks_under_one_name_are_refused(plain):
    save(plain / "second try" / "001" / "fn00", puppet(5, frames=2))
    with pytest.raises(gc.GaitError, match="same walk"):
        gc.load_dataset("casia-c", plain)


def test_a_replaced_archive_is_read_afresh(plain):
    assert len(gc.load_dataset("casia-c", zipped(plain)).clips) == 4
    shutil.rmtree(plain / "010")
    assert len(gc.load_dataset("casia-c", zipped(plain)).clips) == 2


def test_whatever_looks_like_a_walk_and_is_not_used_gets_a_line(tmp_path):
    for name in ("001/nm-01/090", "ann/nm-01/090", "001/nm-01/054"):
        save(tmp_path / name, puppet(frames=1))
    (tmp_path / "002").mkdir()
    (tmp_path / "002/walks.rar").write_text("packed")
    notes = "\n".join(gc.load_dataset("casia-b", tmp_path).notes)
    assert "ann/nm-01/090" in notes
    assert "002: no video or frames, only walks.rar" in notes
    assert "054" not in notes


def test_two_kinds_of_frames_and_an_encrypted_zip_say_what_to_do(tmp_path):
    for person, kind in enumerate(["image", "depth"]):
        save(tmp_path / "tum" / kind / "p001/n01", puppet(person, frames=1))
    with pytest.raises(gc.GaitError, match="pick one: give the path of depth or of image"):
        gc.load_dataset("tum-gaid", tmp_path / "tum")
    with zipfile.ZipFile(tmp_path / "locked.zip", "w") as archive:
        archive.writestr("001/fn00/1.png", b"")
        archive.filelist[0].flag_bits |= 1
    with pytest.raises(gc.GaitError, match="encrypted; extract it first"):
        gc.load_dataset("casia-c", tmp_path / "locked.zip")
