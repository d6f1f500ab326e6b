"""The pose model, getting it, and footage that is hard for either segmenter."""

import hashlib
import http.server
import threading

import numpy as np
import pytest

import gaitcore as gc
from gaitcore.cli import main
from gaitcore.sources.video import segmenter


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


def passes(frames, fps=30, **options):
    return gc.find_passes(gc.Stream(enumerate(frames), fps), **options)


def overlap(walk, masks):
    true = gc.Walk(masks[walk.times])
    return iou(
        *(gc.normalise(each, align_top=0.5).masks.mean(axis=0) > 0.5 for each in (walk, true))
    )


@pytest.fixture
def server(monkeypatch):
    """Serve a stand-in for the model on this machine, and count the requests."""
    served = {"body": b"weights", "requests": 0}

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            served["requests"] += 1
            self.send_response(200)
            self.end_headers()
            self.wfile.write(served["body"])

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as local:
        threading.Thread(target=local.serve_forever, daemon=True).start()
        monkeypatch.setattr(segmenter, "MODEL_URL", f"http://127.0.0.1:{local.server_port}/model")
        monkeypatch.setattr(segmenter, "MODEL_SHA256", hashlib.sha256(b"weights").hexdigest())
        monkeypatch.setattr(segmenter, "PoseModel", lambda path: None)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("GAITCORE_MODEL")
        yield served
        local.shutdown()


def test_the_model_is_fetched_once_and_again_if_damaged(server):
    chosen = [gc.choose_segmenter() for _ in range(2)]
    assert ([each.name for each in chosen], server["requests"]) == (["model"] * 2, 1)
    chosen[0].model.write_bytes(b"weig")
    assert gc.choose_segmenter().model.read_bytes() == b"weights"


def test_a_wrong_download_is_not_kept_and_the_output_says_what_served(server):
    server["body"] = b"<html>Sign in</html>"
    chosen = [gc.choose_segmenter() for _ in range(2)]
    assert "background subtraction (median)" in str(chosen[1])
    assert "wrong checksum" in str(chosen[1])
    assert (list(gc.cache_folder().iterdir()), server["requests"]) == ([], 1)


def test_nothing_is_fetched_for_silhouettes_a_subtractor_or_a_named_file(
    server, tmp_path, monkeypatch
):
    for person in range(2):
        (tmp_path / f"p{person}").mkdir()
        np.save(tmp_path / f"p{person}/a.npy", gc.simulate_walk(person).walk.masks)
    assert gc.Gallery(tmp_path, "gei").segmenter is None
    assert gc.choose_segmenter("mog2").model is None
    monkeypatch.setenv("GAITCORE_MODEL", str(tmp_path / "p0/a.npy"))
    with pytest.raises(gc.GaitError, match="another checksum"):
        gc.choose_segmenter()
    assert server["requests"] == 0


@pytest.mark.parametrize("scene", ["over ground", "treadmill", "following camera"])
def test_the_model_finds_the_walker(model, scene):
    recording = gc.simulate_walk(
        2, wearing=["backpack"], treadmill=scene == "treadmill", frames=56, leftwards=True
    )
    frames, true = list(gc.colour_frames(recording)), recording.materials() > 0
    if scene == "following camera":  # which overtakes the walker a little, so she drifts backwards
        x = recording.truth.joints_px["pelvis"][:, 0]
        shifts = np.round(130 - x + np.arange(len(x))).astype(int)
        frames = [
            np.roll(frame, shift, axis=1) for frame, shift in zip(frames, shifts, strict=True)
        ]
    (walk,) = footage = passes(frames)
    assert footage.segmenter.name == "model"
    assert len(walk) > 48
    assert overlap(walk, true) > 0.88


def test_one_gallery_has_one_segmenter_and_the_cache_keeps_them_apart(
    model, tmp_path, monkeypatch, capsys
):
    for person in range(2):
        (tmp_path / f"p{person}").mkdir()
        gc.write_video(
            tmp_path / f"p{person}/a.mp4", gc.colour_frames(gc.simulate_walk(person, frames=36))
        )
    clip = tmp_path / "p1/a.mp4"
    gallery = gc.Gallery(tmp_path, "gei")
    monkeypatch.setenv("GAITCORE_MODEL", "none")
    (same,), (other,) = gallery.identify(clip), gc.Gallery(tmp_path, "gei").identify(clip)
    assert (same.segmenter, other.segmenter) == ("model", "median")
    assert same.candidates[0] == ("p1", pytest.approx(1))
    assert same.candidates[1] != other.candidates[1]
    assert main(["identify", str(tmp_path), str(clip)]) == 0
    assert "segmented by background subtraction" in capsys.readouterr().out


@pytest.mark.parametrize("person", range(3))
def test_someone_who_stands_and_then_walks(person):
    recording = gc.simulate_walk(person)
    order = np.r_[np.zeros(60, int), np.arange(len(recording.walk))]
    frames = np.array(list(gc.colour_frames(recording)))[order]
    (walk,) = passes(frames)
    assert overlap(walk, recording.materials()[order] > 0) > 0.9


@pytest.mark.parametrize("times", [2, 4])
def test_slow_motion_works_and_gets_no_false_cadence(tmp_path, times):
    recording = gc.simulate_walk(1, speed_kmh=4.5, camera=gc.Camera(fps=30 * times))
    gc.write_video(tmp_path / "a.mp4", gc.colour_frames(recording), 30)
    assert overlap(max(gc.read_clip(tmp_path / "a.mp4"), key=len), recording.materials() > 0) > 0.9
    assert "cadence: unknown" in gc.inspect_clip(tmp_path / "a.mp4")[1][-1]


def test_a_green_curtain_that_moves():
    recording, rng = gc.simulate_walk(1), np.random.default_rng(0)
    true, x = recording.materials() > 0, np.arange(320)
    frames = []
    for time, (frame, body) in enumerate(zip(gc.colour_frames(recording), true, strict=True)):
        folds = 1 + 0.25 * np.sin(x / 6 + np.sin(time / 9))
        curtain = folds[:, None] * [6, 110, 75] + rng.normal(0, 3, (240, 320, 3))
        frames.append(np.where(body[..., None], frame, curtain.clip(0, 255)).astype(np.uint8))
    (walk,) = passes(frames)
    assert iou(walk.masks, true[walk.times]) > 0.85


def test_a_message_names_the_cause_that_was_seen():
    recording = gc.simulate_walk(1, camera=gc.Camera(columns=480))
    frames, true = np.array(list(gc.colour_frames(recording))), recording.materials() > 0
    x = recording.truth.joints_px["pelvis"][:, 0]
    following = [
        np.roll(frame, round(240 - at), axis=1) for frame, at in zip(frames, x, strict=True)
    ]
    group = np.any([np.roll(true, shift, axis=2) for shift in (-36, 0, 36)], axis=0)
    for clip, fps, cause in (
        (following, 30, "camera moves"),
        (frames[:42:6], 5, "5 frames a second"),
        (np.where(group[..., None], np.uint8(40), frames)[15:-15], 30, "overlap|bad silhouettes"),
    ):
        with pytest.raises(gc.UnusableWalk, match=cause):
            gc.check_body(gc.clean(passes(clip, fps)[0]))


def test_masks_that_are_not_a_body_are_never_matched(tmp_path, capsys):
    masks = gc.normalise(gc.simulate_walk(1).walk, align_top=0.5).masks
    wall_shadow = masks | (np.abs(np.arange(178) - 70) < 25) & (np.arange(128)[:, None] > 40)
    reflected = np.concatenate([masks, masks[:, :50:-1]], axis=1)
    for name, stack in {
        "a/1": masks,
        "b/1": gc.simulate_walk(2).walk.masks,
        "c/1": wall_shadow,
        "d/1": reflected,
    }.items():
        (tmp_path / name).parent.mkdir()
        np.save(tmp_path / name, stack)
    gallery = gc.Gallery(tmp_path, "gei")
    assert gallery.method.people_ == ["a", "b"]
    assert "bad silhouettes" in gallery.notes[0]
    assert "reflection" in gallery.notes[1]
    assert main(["inspect", str(tmp_path / "c/1.npy"), "--out", str(tmp_path / "c.png")]) == 1
    assert "c.png shows them" in capsys.readouterr().err
    assert (tmp_path / "c.png").exists()


@pytest.mark.slow
@pytest.mark.real_data
def test_koa_without_the_model(real_data):
    known = gc.Ensemble()
    there, back = (
        [(path.parent.name, known.describe(max(gc.read_clip(path), key=len))) for path in videos]
        for videos in (sorted(real_data.glob(f"koa/videos/*/*_0{way}.*")) for way in (1, 2))
    )
    scores = known.fit([], there).score([walk for _, walk in back])
    assert np.mean(scores.argmax(axis=1) == np.arange(12)) >= 0.8
