"""The files that lie beside MOT ground truth: the names of its classes, and facts of its video."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from ...sources import Source
from ...tables.columns import text
from ..parsed_file import Sheet

TRUTH, LABELS, INFO = "gt/gt.txt", "gt/labels.txt", "seqinfo.ini"


def is_companion(source: Source) -> bool:
    path = PurePosixPath(source.name)
    return path.match(LABELS) or path.name == INFO


def with_companions(sheet: Sheet, source: Source, companions: Sequence[Source]) -> Sheet:
    """The sheet with names for its classes, its frame rate and its picture's size, where given."""
    folder = PurePosixPath(source.name).parent.parent
    by_path = {PurePosixPath(other.name): other for other in companions}
    if "class" in sheet.cells and (labels := by_path.get(folder / LABELS)):
        names = {str(n): name.strip() for n, name in enumerate(labels.text().splitlines(), 1)}
        classes = text(sheet.cells["class"]).replace(names)
        sheet = replace(sheet, cells=sheet.cells.with_columns(classes))
    if info := by_path.get(folder / INFO):
        facts = dict(re.findall(r"(?m)^(\w+) *= *(\d{1,9}(?:\.\d+)?)\s*$", info.text().lower()))
        rate, width, height = (float(facts.get(n, 0)) for n in ("framerate", "imwidth", "imheight"))
        size = (int(width), int(height)) if min(width, height) >= 1 else None
        sheet = replace(sheet, timing=replace(sheet.timing, rate=rate or None), frame_size=size)
    return sheet
