import io
import json
import zipfile

import numpy as np
import polars as pl
import pytest
from PIL import Image

from pathlens.core.errors import InputError, MissingTimingError
from pathlens.core.io.sources import list_sources
from pathlens.core.io.tracks import read_tracks
from pathlens.core.workspace import Workspace
from pathlens.core.workspace.importing.appending import NothingNewError
from pathlens.core.workspace.importing.files import TrackExtras, import_files, import_track_files
from pathlens.core.workspace.importing.recordings import append_tracks
from pathlens.core.workspace.importing.sorting.file_kinds import guess_kind
from pathlens.core.workspace.track_query import TrackQuery
from support.scenes import NAMES, moved, traffic
from support.videos import number_shown, write_video

MONDAY, MONDAY_LABELS = traffic(20, seed=1)
TUESDAY, TUESDAY_LABELS = traffic(20, seed=2)
CAMERA = TrackQuery("camera")


def saved(tracks, path):
    tracks.rows.write_csv(path)
    return [path]


@pytest.fixture
def camera(tmp_path):
    workspace = Workspace()
    import_files(workspace, saved(MONDAY, tmp_path / "monday.csv"), name="camera")
    return workspace


def answer(workspace, count):
    for _ in range(count):
        track = workspace.labelling.suggested("camera").question().track
        workspace.tracks.labels("camera").label([str(track)], MONDAY_LABELS[track], "tab")


def tally(workspace):
    return {kind: n for kind, n in workspace.labelling.labels("camera").tally().items() if n}


def test_label_monday_once_and_count_tuesday(camera, tmp_path):
    answer(camera, 15)
    assert camera.labelling.accept("camera", "tab") == 85
    camera.labelling.set_timing("camera", "tab", rate=1, start="2024-05-06 08:00")
    extras = TrackExtras(start="2024-05-07 08:00")
    append_tracks(camera, "camera", saved(TUESDAY, tmp_path / "tuesday.csv"), extras)

    reopened = Workspace().labelling
    labels = reopened.labels("camera")
    assert labels.labels == MONDAY_LABELS + TUESDAY_LABELS
    assert (labels.ids[100], set(labels.sources[100:])) == ("tuesday/0", {"suggested"})
    table = reopened.counts("camera", 900).table
    starts = [f"2024-05-0{day}T08:{minute}:00" for day in "67" for minute in ("00", "15")]
    totals = table.group_by("start", maintain_order=True).agg(pl.sum("count"))
    assert totals.rows() == list(zip(starts, [90, 10, 90, 10], strict=True))


@pytest.mark.parametrize("name", ["out.csv", "out.txt", "out.zip", "out.xml"])
def test_accepted_labels_are_still_accepted_when_an_export_is_imported(camera, tmp_path, name):
    store = camera.tracks.labels("camera")
    store.label(["0", "1"], "typed", "tab")
    store.accept({"2": "typed", "3": "other"}, "tab")
    export = camera.tracks.export(tmp_path / name, CAMERA, None)[0]
    import_files(camera, [export], name="again")
    import_files(camera, [tmp_path / "monday.csv"], labels=export, name="new")
    for dataset in ("again", "new"):
        copy = camera.tracks.labels(dataset)
        assert (copy.all(), copy.accepted()) == (store.all(), store.accepted())
    assert "label_source" not in camera.tracks.tracks("again").rows


def test_given_accepted_and_suggested_labels_stay_apart(camera, tmp_path):
    store = camera.tracks.labels("camera")
    answer(camera, 15)
    some = [str(n) for n in range(100) if str(n) not in store.all()][:3]
    camera.labelling.accept("camera", "tab", some)
    assert tally(camera) == {"given": 15, "accepted": 3, "sure": 82}

    export, manifest = camera.tracks.export(tmp_path / "out.csv", CAMERA, None)
    sources = pl.read_csv(export).unique("track_id")["label_source"].value_counts()
    assert dict(sources.rows()) == {"given": 15, "accepted": 3}
    assert json.loads(manifest.read_text())["accepted_labels"] == some
    assert len(read_tracks(export).labels) == 18

    store.label(some[:1], "other", "tab")
    store.label(some[1:2], None, "tab")
    assert list(store.accepted()) == some[2:]
    store.undo("tab"), store.undo("tab")
    assert tally(camera) == {"given": 15, "accepted": 3, "sure": 82}


def test_gates_label_in_one_step_and_leave_the_rest_to_suggestions(camera, tmp_path):
    short = TUESDAY.rows.filter(
        pl.int_range(pl.len()).over("track_id") < pl.len().over("track_id") - 3
    )
    camera.tracks.labels("camera").set_gates(camera.labelling.suggested_gates("camera"), "tab")
    assert tally(camera) == {"gate": 100}
    pl.concat(
        [short.filter(track_id="0"), TUESDAY.rows.filter(pl.col("track_id") != "0")]
    ).write_csv(tmp_path / "t.csv")
    append_tracks(camera, "camera", [tmp_path / "t.csv"])
    labels = camera.labelling.labels("camera")
    assert labels.sources[100:].count("suggested") == 1
    assert labels.labels[100] == labels.labels[MONDAY_LABELS.index(TUESDAY_LABELS[0])]
    camera.tracks.labels("camera").undo("tab")
    assert tally(camera) == {"none": 200}


def test_a_mend_counts_once_keeps_the_rows_and_can_be_undone(tmp_path):
    copy = MONDAY.rows.filter(track_id="3").with_columns(track_id=pl.lit("a copy"))
    pl.concat([MONDAY.rows, copy]).write_csv(tmp_path / "monday.csv")
    workspace = Workspace()
    import_files(workspace, [tmp_path / "monday.csv"], name="camera", fps=25)
    run = workspace.tracks.save_run("before", CAMERA)
    service = workspace.labelling
    (finding,) = service.findings("camera")
    service.mend("camera", [finding], "tab")
    service.mend("camera", [finding], "another tab")
    assert (service.counts("camera", 900).total, service.findings("camera")) == (100, [])
    assert len(workspace.tracks.unmended("camera")) == 101
    assert len(workspace.tracks.cell(TrackQuery("camera", run=run.id)).groups) == 100
    for author in ("tab", "another tab"):
        workspace.tracks.labels("camera").undo(author)
    assert service.counts("camera", 900).total == 101
    service.dismiss("camera", [finding], "tab")
    assert service.findings("camera") == []


def test_suggestions_after_mends_do_not_depend_on_what_was_asked_in_between(camera, monkeypatch):
    monkeypatch.setattr("pathlens.core.tracks.labelling.mended_graph.MENDS_PER_GRAPH", 3)
    answer(camera, 15)
    unlabelled = [
        track for track in MONDAY.ids if track not in camera.tracks.labels("camera").all()
    ]
    for track in unlabelled[:5]:
        camera.labelling.drop("camera", [track], "tab")
        stepwise = camera.labelling.labels("camera")
        assert stepwise.labels == [MONDAY_LABELS[int(one)] for one in stepwise.ids]
    at_once = Workspace().labelling.labels("camera")
    assert len(at_once.ids) == 95
    np.testing.assert_array_equal(at_once.confidence, stepwise.confidence)


def test_findings_follow_labels_and_dismissals(camera):
    store, labelling = camera.tracks.labels("camera"), camera.labelling
    assert labelling.findings("camera") == []
    wrong = next(name for name in NAMES if name != MONDAY_LABELS[7])
    store.label_each(dict(zip(MONDAY.ids, MONDAY_LABELS, strict=True)) | {"7": wrong}, "tab")
    (finding,) = labelling.findings("camera")
    assert (finding.reason, finding.track) == ("label", "7")
    labelling.dismiss("camera", [finding], "tab")
    assert labelling.findings("camera") == []


def test_a_wrongly_labelled_group_is_put_right_in_one_step(camera):
    wrong = [str(n) for n, label in enumerate(MONDAY_LABELS) if label == NAMES[4]][:12]
    camera.tracks.import_labels("camera", dict(zip(MONDAY.ids, MONDAY_LABELS, strict=True)))
    camera.tracks.labels("camera").label(wrong, NAMES[2], "tab")
    camera.labelling.mend("camera", camera.labelling.findings("camera")[:1], "tab")
    assert camera.tracks.label_of_each("camera") == MONDAY_LABELS


def with_label_column(tracks, labels):
    return tracks.with_rows(tracks.rows.with_columns(Label=pl.Series(labels)[tracks.points.owners]))


def test_a_label_column_labels_imported_and_appended_tracks(tmp_path):
    workspace, partly = Workspace(), ["", *MONDAY_LABELS[1:]]
    files = saved(with_label_column(MONDAY, partly), tmp_path / "camera.csv")
    import_files(workspace, files)
    files = saved(with_label_column(TUESDAY, TUESDAY_LABELS), tmp_path / "tuesday.csv")
    append_tracks(workspace, "camera", files)
    assert workspace.tracks.label_of_each("camera") == [None, *MONDAY_LABELS[1:], *TUESDAY_LABELS]


def test_a_label_column_gives_way_to_a_file_of_labels_and_names_no_objects(tmp_path):
    workspace, given = Workspace(), tmp_path / "given.csv"
    given.write_text("track_id,label\n3,odd\n")
    files = saved(with_label_column(MONDAY, MONDAY_LABELS), tmp_path / "camera.csv")
    import_track_files(workspace, files, TrackExtras(labels=given), "camera")
    assert workspace.tracks.labels("camera").all() == {"3": "odd"}
    import_files(workspace, saved(with_label_column(MONDAY, ["Car"] * 100), tmp_path / "cars.csv"))
    assert workspace.tracks.labels("cars").all() == {}


def test_the_last_track_cannot_be_dropped(camera):
    with pytest.raises(InputError, match="every track"):
        camera.labelling.drop("camera", MONDAY.ids, "tab")


def test_a_file_is_appended_once_and_another_scene_not_at_all(camera, tmp_path):
    with pytest.raises(NothingNewError):
        append_tracks(camera, "camera", [tmp_path / "monday.csv"])
    turned = TUESDAY.with_rows(TUESDAY.rows.with_columns(x=pl.col("y"), y=pl.col("x")))
    with pytest.raises(InputError, match="another scene"):
        append_tracks(camera, "camera", saved(turned, tmp_path / "other.csv"))
    assert camera.datasets.get("camera").revision == 1


def test_a_moved_camera_is_reported_and_its_rows_stay_as_they_were(camera, tmp_path):
    answer(camera, 15)
    shaken = moved(TUESDAY, 0, 30)
    grown = append_tracks(camera, "camera", saved(shaken, tmp_path / "tuesday.csv"))
    assert "seems to have moved" in grown.batches[-1].understood.notes[-1]
    assert camera.labelling.labels("camera").labels[100:] == TUESDAY_LABELS
    assert np.array_equal(camera.tracks.tracks("camera").points[100], shaken.points[0])


def test_labels_of_an_append_that_was_taken_back_go_to_no_other_tracks(camera, tmp_path):
    append_tracks(camera, "camera", saved(TUESDAY, tmp_path / "day.csv"))
    camera.tracks.labels("camera").label(["day/0"], "gone", "tab")
    camera.datasets.take_back("camera")
    append_tracks(camera, "camera", saved(traffic(20, seed=3)[0], tmp_path / "day.csv"))
    assert tally(camera) == {"none": 200}


def test_a_saved_run_keeps_its_groups_when_tracks_are_appended(camera, tmp_path):
    before, run = camera.tracks.cell(CAMERA), camera.tracks.save_run("monday", CAMERA)
    append_tracks(camera, "camera", saved(TUESDAY, tmp_path / "tuesday.csv"))
    after = camera.tracks.cell(TrackQuery("camera", run=run.id))
    assert after.groups.tolist() == [*before.groups, *[before.group_count] * 100]


def test_an_export_of_two_days_keeps_them_apart(camera, tmp_path):
    append_tracks(camera, "camera", saved(TUESDAY, tmp_path / "tuesday.csv"), TrackExtras(rate=9))
    camera.tracks.export(tmp_path / "both.csv", CAMERA, range(200))
    again = read_tracks(tmp_path / "both.csv").tracks
    assert [(r.name, r.timing.rate) for r in again.recordings] == [("monday", None), ("tuesday", 9)]
    with pytest.raises(InputError, match="2 recordings"):
        camera.tracks.export(tmp_path / "both.txt", CAMERA, range(200))
    assert camera.tracks.export(tmp_path / "one.txt", CAMERA, range(100, 200))


def test_timing_is_asked_for_and_checked(camera):
    with pytest.raises(MissingTimingError, match="frame rate of monday"):
        camera.labelling.counts("camera", 900)
    for wrong in ({"rate": 0}, {"rate": float("nan")}, {"start": "Monday"}, {"recording": 1}):
        with pytest.raises(InputError):
            camera.labelling.set_timing("camera", "tab", **wrong)
    camera.labelling.set_timing("camera", "tab", rate=25)
    camera.labelling.set_timing("camera", "tab", start="08:00")
    assert camera.labelling.recordings("camera").rows() == [("monday", 100, 25, "08:00:00")]


def test_a_video_gives_the_timing_the_pixels_and_crops_in_a_folder_for_each_label(tmp_path):
    video = write_video(tmp_path / "cam.mp4", creation_time="2024-05-06T08:00:00Z")
    (folder := tmp_path / "labels").mkdir()
    for frame in range(1, 41):
        lines = [f"0 0.5 0.5 1 1 {track}\n" for track in (1, 2, 3)]
        (folder / f"cam_{frame}.txt").write_text("".join(lines))
    workspace = Workspace()
    import_files(workspace, [folder], video=video, name="camera")
    assert workspace.labelling.recordings("camera").row(0)[2:] == (25, "2024-05-06T08:00:00")
    assert workspace.labelling.counts("camera", 60).intervals["recorded_seconds"].to_list() == [2.4]

    workspace.tracks.import_labels("camera", {"1": "../up", "2": "Straight on"})
    assert workspace.labelling.export_crops(tmp_path / "crops.zip", "camera", 2) == 4
    with zipfile.ZipFile(tmp_path / "crops.zip") as archive:
        index = pl.read_csv(archive.read("crops.csv"))
        assert set(index["file"].str.extract("(.*)/")) == {"___up", "Straight on"}
        for file, frame in index.select("file", "frame").rows():
            assert number_shown(Image.open(io.BytesIO(archive.read(file)))) == frame - 1
    workspace.labelling.export_crops(tmp_path / "crops", "camera")
    assert len(list(tmp_path.glob("crops/*/*.jpg"))) == 10
    with pytest.raises(InputError, match="there already"):
        workspace.labelling.export_crops(tmp_path / "crops", "camera")


def test_an_uploaded_table_with_boxes_in_one_cell_is_taken_for_tracks(tmp_path):
    (tmp_path / "u.csv").write_text(
        'frame,box,track_id\n1,"[1, 2, 30, 40]",7\n2,"[2, 2, 31, 40]",7\n'
    )
    assert guess_kind(list_sources(tmp_path / "u.csv")[0], []) == "tracks"
