"""Camera tracks as they are drawn: short outlines and speed profiles over a dimmed picture."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageColor, ImageDraw, ImageEnhance

from ..arrays import Array, Floats, Ints, Ragged
from ..tracks.tracks import Tracks
from .palette import PALETTE

# Scenes are dark in both themes, like a viewfinder, so the palette is lightened to stand out.
GROUND = "#1b1f29"
COLOURS = tuple(
    "#" + bytes(min(round(part * 1.15) + 28, 255) for part in ImageColor.getrgb(colour)).hex()
    for colour in PALETTE
)
SIDE = 1000  # the longer side of a sketch, in its own units
SPEED_STEPS = 12

_DIMMING = 0.6
_MARGIN = 0.04
# This share of the points on each side may lie out of view, so that a glitch cannot shrink it.
_STRAYS = 0.002
_NARROWEST = 0.4  # the shorter side of a plain ground, as a share of the longer
_LARGEST_BACKDROP = 2048
# Tracks that span less of a picture than this are in other units: metres, or shares of its width.
_LEAST_SPAN = 0.1
# Tracks that reach further across a picture than this were measured in a larger one.
_MOST_SPAN = 1.2
_OUTLINE_POINTS, _FEWEST_POINTS, _MOST_POINTS = 60_000, 24, 96
_THUMBNAIL_SIDE, _THUMBNAIL_TRACKS, _OVERSAMPLING = 480, 400, 2
_KEY_FRAME_SIDE, _KEY_FRAME_GAP = 96, 3


@dataclass(frozen=True, eq=False)
class Sketch:
    """Tracks ready to draw, measured from the view's top left corner whatever their own axes."""

    size: tuple[float, float]
    outlines: Array  # [track, point, x or y], evenly spaced along each track
    speeds: Array  # [track, step of its time], from 0 to 1: the speed of the scene's fast tracks
    backdrop: Image.Image  # covers the view
    is_on_picture: bool
    picture_size: tuple[int, int] | None = None
    origin: tuple[float, float] = (0.0, 0.0)  # the view's top left corner, in the tracks' units
    scale: tuple[float, float] = (1.0, 1.0)  # sketch units to each of those; negative if y is up

    @classmethod
    def of(cls, tracks: Tracks, picture: Image.Image | None = None) -> Self:
        """Prepare the tracks for drawing. A picture that they do not lie on is left out."""
        points = tracks.places
        box = _extent(points.values)
        frame = np.array([(0, 0), tracks.frame_size or picture.size], float) if picture else None
        if frame is not None and not _lies_on(points.values, box, frame):
            frame = None
        view = _padded(box) if frame is None else _joined(box, frame)
        scale = SIDE / np.ptp(view, axis=0).max()

        origin = float(view[0, 0]), float(view[0 if tracks.y_down else 1, 1])
        scales = float(scale), float(scale if tracks.y_down else -scale)

        def place(xy: Floats) -> Floats:
            return (xy - origin) * scales

        width, height = np.ptp(view, axis=0) * scale
        corners = None if frame is None else np.sort(place(frame), axis=0)
        return cls(
            size=(float(width), float(height)),
            outlines=place(_outlines(points)).astype("<f4"),
            speeds=_speeds(tracks).astype("<f4"),
            backdrop=_backdrop((width, height), picture, corners),
            is_on_picture=frame is not None,
            picture_size=picture.size if picture else None,
            origin=origin,
            scale=scales,
        )

    def from_tracks(self, xy: ArrayLike) -> Floats:
        """Points in the tracks' units, as positions in the sketch."""
        return np.asarray((np.asarray(xy, float) - self.origin) * self.scale)

    def to_tracks(self, xy: ArrayLike) -> Floats:
        """Positions in the sketch, as points in the tracks' units."""
        return np.asarray(np.asarray(xy, float) / self.scale + self.origin)

    def to_bytes(self) -> bytes:
        """Pack the outlines, then the speeds, as 32-bit floats."""
        return self.outlines.tobytes() + self.speeds.tobytes()

    def thumbnail(self, colour_keys: Ints) -> Image.Image:
        """The scene with each track in the colour of its key."""
        ground, on_top = self._thumbnail_layers
        colours = np.array([ImageColor.getrgb(colour) for colour in COLOURS], np.uint8)
        pixels, is_inked = ground.copy(), on_top >= 0
        pixels[is_inked] = colours[colour_keys % len(colours)][on_top[is_inked]]
        return Image.fromarray(pixels).reduce(_OVERSAMPLING)

    @cached_property
    def _thumbnail_layers(self) -> tuple[Array, Array]:
        """Draw what all thumbnails share: the background, and the top track at each pixel."""
        scale = _THUMBNAIL_SIDE * _OVERSAMPLING / SIDE
        size = _pixels(self.size, scale)
        on_top = Image.new("I", size, -1)
        pen, count = ImageDraw.Draw(on_top), len(self.outlines)
        for track in np.random.default_rng(0).permutation(count)[:_THUMBNAIL_TRACKS].tolist():
            line = np.clip(self.outlines[track], -SIDE, 2 * SIDE) * scale
            pen.line(line.ravel().tolist(), track, width=3)
        return np.asarray(self.backdrop.resize(size)), np.asarray(on_top)


def key_moments(tracks: Tracks, track: int) -> Array:
    """The rows of a track's key frames: soon after its start, its middle, and near its end."""
    first, stop = tracks.points.starts[track : track + 2]
    return np.array([round(first + share * (stop - 1 - first)) for share in (0.15, 0.5, 0.85)])


def key_frames(
    tracks: Tracks,
    rows: Array,
    frames: Sequence[Image.Image],
    picture_size: tuple[int, int] | None = None,
) -> Image.Image:
    """Side by side, a close-up of what each of these rows saw in its frame of the video."""
    side, pitch = _KEY_FRAME_SIDE, _KEY_FRAME_SIDE + _KEY_FRAME_GAP
    strip = Image.new("RGB", (pitch * len(frames) - _KEY_FRAME_GAP, side), GROUND)
    seen = tracks.rows[rows].iter_rows(named=True)
    width, height = tracks.frame_size or measured_in(tracks, picture_size, frames[0].size)
    for index, (row, frame) in enumerate(zip(seen, frames, strict=True)):
        x, y, reach = row["x"], row["y"], max(width, height) / 16
        box = [row.get(name) for name in ("left", "top", "width", "height")]
        if all(isinstance(value, int | float) for value in box):
            left, top, across, down = np.array(box, float)
            x, y, reach = left + across / 2, top + down / 2, max(0.7 * max(across, down), reach / 2)
        y = y if tracks.y_down else height - y
        scale = np.tile([frame.width / width, frame.height / height], 2)
        area = np.array([x - reach, y - reach, x + reach, y + reach]) * scale
        close_up = frame.transform(
            (side, side), Image.Transform.EXTENT, area.tolist(), Image.Resampling.BILINEAR
        )
        strip.paste(close_up, (index * pitch, 0))
    return strip


def to_jpeg(image: Image.Image) -> bytes:
    image.save(buffer := io.BytesIO(), "JPEG", quality=88, subsampling=0)
    return buffer.getvalue()


def measured_in(
    tracks: Tracks, picture: tuple[int, int] | None, video: tuple[int, int]
) -> tuple[int, int]:
    """The size in whose pixels the tracks are: the scene picture's, unless they overrun it."""
    if picture is None or picture == video:
        return video
    overruns = (_extent(tracks.points.values)[1] / picture).max() > _MOST_SPAN
    return video if overruns and video[0] > picture[0] else picture


def _extent(xy: Floats) -> Floats:
    """The corners of all points but the strays that lie far from the rest."""
    axes = np.ascontiguousarray(xy.T)  # NumPy is several times quicker along rows
    low, high = np.quantile(axes, [_STRAYS, 1 - _STRAYS], axis=1)
    reach = (high - low).max() / 8
    is_near = ((axes >= low[:, None] - reach) & (axes <= high[:, None] + reach)).all(axis=0)
    if not is_near.any():
        return np.array([low, high])
    near = axes.compress(is_near, axis=1)
    return np.array([near.min(axis=1), near.max(axis=1)])


def _lies_on(xy: Floats, box: Floats, frame: Floats) -> bool:
    inside = ((xy >= frame[0]) & (xy <= frame[1])).all(axis=1)
    return bool(inside.mean() > 0.5 and (box[1] / frame[1]).max() >= _LEAST_SPAN)


def _joined(box: Floats, frame: Floats) -> Floats:
    return np.array([np.minimum(box[0], frame[0]), np.maximum(box[1], frame[1])])


def _padded(box: Floats) -> Floats:
    spans = np.ptp(box, axis=0)
    longer = spans.max() or 1.0
    half = np.maximum(spans, _NARROWEST * longer) / 2 + _MARGIN * longer
    return np.array([box.mean(axis=0) - half, box.mean(axis=0) + half])


def _pixels(size: Sequence[float], scale: float) -> tuple[int, int]:
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def _backdrop(
    size: tuple[float, float], picture: Image.Image | None, corners: Floats | None
) -> Image.Image:
    if picture is None or corners is None:
        return Image.new("RGB", _pixels(size, 0.1), GROUND)
    span = corners[1] - corners[0]
    scale = min(picture.width / span[0], _LARGEST_BACKDROP / SIDE)
    ground = Image.new("RGB", _pixels(size, scale), GROUND)
    whole = ground.copy()
    muted = ImageEnhance.Color(picture.resize(_pixels(span.tolist(), scale))).enhance(0.5)
    left, top = np.rint(corners[0] * scale).astype(int).tolist()
    whole.paste(muted, (left, top))
    return Image.blend(whole, ground, _DIMMING)


def _outlines(points: Ragged) -> Floats:
    count = np.clip(_OUTLINE_POINTS // len(points), _FEWEST_POINTS, _MOST_POINTS)
    across, down = (np.diff(axis, prepend=0) for axis in points.values.T)
    steps = np.sqrt(across**2 + down**2)
    steps[points.starts[:-1]] = 0
    return _resampled(points, np.cumsum(steps), int(count))


def _speeds(tracks: Tracks) -> Floats:
    times = Ragged(tracks.points.starts, tracks.paced_frames)
    places = _resampled(tracks.places, tracks.paced_frames, SPEED_STEPS + 1)
    lengths = np.linalg.norm(np.diff(places, axis=1), axis=2)
    durations = (times.lasts - times.firsts)[:, None]
    speeds = np.divide(lengths, durations, out=np.zeros_like(lengths), where=durations > 0)
    shares: Floats = np.minimum(speeds / (np.quantile(speeds, 0.98) or 1.0), 1)
    return shares


def _resampled(points: Ragged, measure: Floats, count: int) -> Floats:
    """`count` points of each track, evenly spaced in a `measure` that rises along it."""
    along, owners = Ragged(points.starts, measure), points.owners
    spans = along.lasts - along.firsts
    shares = (measure - along.firsts[owners]) / np.where(spans > 0, spans, 1)[owners]
    # Track i takes the stretch from 2i to 2i + 1 of one axis, so one interpolation serves all.
    wanted = 2 * np.arange(len(points))[:, None] + np.outer(spans > 0, np.linspace(0, 1, count))
    return np.stack([np.interp(wanted, 2 * owners + shares, xs) for xs in points.values.T], axis=-1)
