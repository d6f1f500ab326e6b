import errno
import gzip
import io
import shutil
import tarfile
import tempfile
from unittest.mock import Mock

import numpy as np
import pytest

import gaitcore as gc
from gaitcore.sources.folders import scan
from tests.helpers import puppet, save

KINDS = ["zip", "tar", "gztar", "bztar", "xztar"]
MASKS = puppet(frames=12)


@pytest.fixture
def frames(tmp_path):
    return save(tmp_path / "set/001/fn00", MASKS)


@pytest.mark.parametrize("kind", KINDS)
def test_members_can_be_read_in_any_order(frames, kind):
    (folder,) = scan(shutil.make_archive(frames.with_name("walk"), kind, frames))
    for file in [*reversed(folder.images), *folder.images]:
        assert file.read() == (frames / file.name).read_bytes()


def test_a_compressed_tar_is_not_decompressed_again_for_each_step_back(frames, monkeypatch):
    (folder,) = scan(shutil.make_archive(frames.with_name("walk"), "gztar", frames))
    folder.images[0].read()
    monkeypatch.setattr(gzip.GzipFile, "read", Mock(side_effect=AssertionError))
    assert all(file.read().startswith(b"\x89PNG") for file in reversed(folder.images))


@pytest.mark.parametrize(("kind", "name"), [("tar", "walk.tar.gz"), ("gztar", "walk.tar")])
def test_a_tar_whose_name_is_wrong_about_its_compression_is_read(frames, kind, name):
    archive = shutil.move(shutil.make_archive(frames.with_name("a"), kind, frames), frames / name)
    np.testing.assert_array_equal(gc.read_walk(archive).masks, MASKS)


def test_identical_frames_stored_as_hard_links_are_read(frames):
    (frames / "013.png").hardlink_to(frames / "012.png")
    archive = shutil.make_archive(frames.with_name("walk"), "gztar", frames)
    with tarfile.open(archive) as opened:
        assert any(member.islnk() for member in opened)
    np.testing.assert_array_equal(gc.read_walk(archive).masks, MASKS[[*range(12), 11]])


@pytest.mark.parametrize("kind", KINDS)
def test_damage_anywhere_gives_the_right_walk_or_one_line(frames, kind):
    shutil.make_archive(frames.with_name("walk"), kind, frames)
    (whole,) = frames.parent.glob("walk.*")
    data, refused = whole.read_bytes(), 0
    for i, at in enumerate(np.random.default_rng(0).integers(len(data), size=40)):
        archive = whole.with_name(f"{i}-{whole.name}")
        archive.write_bytes(data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :])
        try:
            np.testing.assert_array_equal(gc.read_walk(archive).masks, MASKS)
        except gc.GaitError as error:
            assert archive.name in str(error)
            assert "\n" not in str(error)
            refused += 1
    assert refused


def test_no_room_for_the_copy_ends_the_run_and_counts_no_miss(frames, tmp_path, monkeypatch):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    (clip,) = gc.load_dataset(
        "casia-c", shutil.make_archive(tmp_path / "set", "gztar", tmp_path / "set")
    ).clips
    monkeypatch.setattr(tempfile, "TemporaryFile", Full)
    with pytest.raises(gc.GaitError, match=r"set\.tar\.gz: .*No space") as caught:
        clip.source.load()
    assert not isinstance(caught.value, gc.UnusableWalk)
