"""The files that lie beside MOT ground truth: the names of its classes, and facts of its video."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from ...sources import SourceFile
from ...tables.columns import text
from ..parsed_file import ParsedFile

TRUTH, LABELS, INFO = "gt/gt.txt", "gt/labels.txt", "seqinfo.ini"


def is_companion(source: SourceFile) -> bool:
    path = PurePosixPath(source.name)
    return path.match(LABELS) or path.name == INFO


def with_companions(
    parsed: ParsedFile, source: SourceFile, companions: Sequence[SourceFile]
) -> ParsedFile:
    """Add the names of the classes, the frame rate and the picture's size, where given."""
    folder = PurePosixPath(source.name).parent.parent
    by_path = {PurePosixPath(other.name): other for other in companions}
    if "class" in parsed.cells and (labels := by_path.get(folder / LABELS)):
        names = {str(n): name.strip() for n, name in enumerate(labels.text().splitlines(), 1)}
        classes = text(parsed.cells["class"]).replace(names)
        parsed = replace(parsed, cells=parsed.cells.with_columns(classes))
    if info := by_path.get(folder / INFO):
        facts = dict(re.findall(r"(?m)^(\w+) *= *(\d{1,9}(?:\.\d+)?)\s*$", info.text().lower()))
        rate, width, height = (float(facts.get(n, 0)) for n in ("framerate", "imwidth", "imheight"))
        size = (int(width), int(height)) if min(width, height) >= 1 else None
        parsed = replace(parsed, timing=replace(parsed.timing, rate=rate or None), frame_size=size)
    return parsed
