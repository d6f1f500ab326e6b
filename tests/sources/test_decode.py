"""Videos as cameras and converters really write them."""

import shutil
from fractions import Fraction

import av
import numpy as np
import pytest

import gaitcore as gc
from gaitcore.sources.files import File
from gaitcore.sources.video.decode import open_video

RECORDING = gc.simulate_walk(1, speed_kmh=5, camera=gc.Camera(rows=288, columns=352))
FRAMES = list(gc.colour_frames(RECORDING))


def write(path, frames=FRAMES, codec="libx264", ticks=None, sound_s=0, form=None, display=None):
    with av.open(path, "w", form) as container:
        stream = container.add_stream(codec, 30, {"preset": "fast"})
        stream.height, stream.width = frames[0].shape[:2]
        stream.bit_rate = 3_000_000
        if display:
            stream.set_display_rotation(**display)
        audio = container.add_stream("pcm_s16le", 8000, layout="mono") if sound_s else None
        for pixels, tick in zip(frames, ticks or range(len(frames)), strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            frame.pts, frame.time_base = tick, Fraction(1, 30)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
        for second in range(sound_s):
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.int16), layout="mono")
            silence.sample_rate, silence.pts = 8000, 8000 * second
            container.mux(audio.encode(silence))
    return path


def seconds(path):
    stream = open_video(File(str(path)))
    return np.array([time for time, _ in stream.frames]) / stream.fps


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.MTS", {"form": "mpegts"}),
        ("a.3gp", {}),
        ("a.mpg", {"codec": "mpeg2video"}),
        ("a.wmv", {"codec": "wmv2"}),
        ("a.m4v", {"codec": "mpeg4", "form": "m4v"}),
        ("a.strange", {"form": "flv"}),
        ("sound outlasts the picture.mkv", {"sound_s": 6}),
        ("late clock.mkv", {"ticks": range(300, 300 + len(FRAMES))}),
        ("very late clock.webm", {"codec": "libvpx", "ticks": range(10**5, 10**5 + len(FRAMES))}),
        ("h264.avi", {}),
    ],
)
def test_every_frame_comes_at_its_time(tmp_path, name, options):
    path = write(tmp_path / name, **options)
    np.testing.assert_allclose(seconds(path), np.arange(len(FRAMES)) / 30, atol=0.02)
    assert len(gc.read_clip(tmp_path)) == 1  # so the folder's scan takes it for a video too


def test_h264_copied_into_avi_is_whole(tmp_path):
    with av.open(write(tmp_path / "a.ts")) as source, av.open(tmp_path / "a.avi", "w") as copy:
        stream = copy.add_stream_from_template(source.streams.video[0])
        stream.time_base = Fraction(1, 60)
        for packet in source.demux():
            if packet.size:
                packet.stream = stream
                copy.mux(packet)
    np.testing.assert_allclose(seconds(tmp_path / "a.avi"), np.arange(len(FRAMES)) / 30, atol=0.02)


def test_frames_that_an_avi_dropped_leave_gaps_in_time(tmp_path):
    kept = [i for i in range(len(FRAMES)) if i % 4 != 3]
    (walk,) = gc.read_clip(write(tmp_path / "a.avi", [FRAMES[i] for i in kept], "mpeg4", kept))
    period_s = gc.gait_period(gc.normalise(walk)) / walk.fps
    assert period_s == pytest.approx(RECORDING.truth.period_frames / 30, rel=0.03)


@pytest.mark.parametrize("turns", [0, 1])
@pytest.mark.parametrize("flip", ["hflip", "vflip"])
def test_a_mirror_matrix_is_obeyed(tmp_path, turns, flip):
    stored = np.rot90(np.flip(FRAMES[9], 1 if flip == "hflip" else 0), -turns)
    path = write(tmp_path / "a.mp4", [stored] * 3, display={"degrees": 90 * turns, flip: True})
    _, shown = next(open_video(File(str(path))).frames)
    assert np.abs(shown - FRAMES[9].astype(int)).mean() < 6


@pytest.mark.parametrize("treadmill", [False, True])
@pytest.mark.parametrize("body", [255, 0])
def test_a_video_of_masks_is_thresholded(tmp_path, treadmill, body):
    masks = gc.simulate_walk(1, treadmill=treadmill, frames=60, faults=gc.NO_FAULTS).walk.masks
    pictures = np.where(masks, body, 255 - body).astype(np.uint8)[..., None].repeat(3, axis=-1)
    footage = gc.read_clip(write(tmp_path / "a.mp4", pictures))
    ours, true = (gc.normalise(w).masks for w in (footage[0], gc.Walk(masks[footage[0].times])))
    assert footage.segmenter is None
    assert np.sum(ours & true) > 0.99 * np.sum(ours | true)


def test_no_kind_of_video_is_left_out_of_a_gallery(tmp_path):
    for person in ("ann", "bob"):
        (tmp_path / person).mkdir()
    write(tmp_path / "ann/a.3gp")
    other = write(tmp_path / "b.ts", list(gc.colour_frames(gc.simulate_walk(2))))
    shutil.move(other, tmp_path / "bob/00001.MTS")
    assert gc.Gallery(tmp_path, "gei").method.people_ == ["ann", "bob"]
