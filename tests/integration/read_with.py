"""Read files with TrackEval or Datumaro, and save what they saw as JSON. Runs without pathlens."""

import json
import sys
from pathlib import Path


def trackeval(truth, frames):
    """Score a MOT file against itself, with TrackEval's default settings."""
    from trackeval.datasets import MotChallenge2DBox
    from trackeval.metrics import CLEAR

    truth = Path(truth)
    dataset = MotChallenge2DBox(
        {
            "GT_LOC_FORMAT": str(truth),
            "TRACKERS_FOLDER": str(truth.parent.parent),
            "TRACKERS_TO_EVAL": [truth.parent.name],
            "TRACKER_SUB_FOLDER": "",
            "SKIP_SPLIT_FOL": True,
            "SEQ_INFO": {truth.stem: int(frames)},
        }
    )
    raw = dataset.get_raw_seq_data(truth.parent.name, truth.stem)
    data = dataset.get_preprocessed_seq_data(raw, "pedestrian")
    return {
        "tracks": data["num_gt_ids"],
        "boxes": [[frame, *box] for frame, boxes in enumerate(data["gt_dets"]) for box in boxes],
        "accuracy": CLEAR().eval_sequence(data)["MOTA"],
    }


def datumaro(path, format):
    """Every shape, as the library under CVAT's importers reads it."""
    from datumaro import AnnotationType, Dataset

    dataset = Dataset.import_from(path, format)
    labels = dataset.categories()[AnnotationType.label]
    return [
        {
            "item": item.id,
            "label": labels[shape.label].name,
            "box": list(map(float, shape.get_bbox())),
            **shape.attributes,
        }
        for item in dataset
        for shape in item.annotations
    ]


if __name__ == "__main__":
    result, tool, *arguments = sys.argv[1:]
    seen = {"trackeval": trackeval, "datumaro": datumaro}[tool](*arguments)
    Path(result).write_text(json.dumps(seen), encoding="utf-8")
