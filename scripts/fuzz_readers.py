"""Feed damaged copies of small files to the readers. Anything but a PathlensError is a finding.

python scripts/fuzz_readers.py --seconds 60 --seed 1 --out /tmp/findings
"""

import argparse
import faulthandler
import gzip
import io
import itertools
import random
import re
import sys
import tarfile
import tempfile
import time
import traceback
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from pathlens.core.errors import PathlensError
from pathlens.core.io.networks import read_network
from pathlens.core.io.tracks import read_tracks
from pathlens.core.io.trips import read_trips
from pathlens.core.roads.network import RoadNetwork
from pathlens.core.roads.trips import GpsTrips

# Each sample is in a folder named for its reader.
SAMPLES = Path(__file__).with_name("fuzz_samples")
HANG_SECONDS = 120
TOKENS = [
    *(b"", b"0", b"-1", b"1e999", b"1e300", b"nan", b"9" * 25, b"1,5", b"null", b"[]", b"{}", b"*"),
    *(b",", b";", b"\t", b" ", b"\n", b"\r", b'"', b"'", b"<", b"\0", b"\xff", "é²٣".encode()),
    *(b"id", b"x", b"time", b"date", b"edges", b"^.*$", b"01/02/2024", b"12:00", b"POINT (1 2)"),
]


def mutate(content: bytes, rng: random.Random) -> bytes:
    for _ in range(rng.randint(1, 3)):
        pattern = rng.choice([rb"[\w.+-]+", rb"[^\n]*\n", rb"(?s)."])
        if not (pieces := list(re.finditer(pattern, content))):
            break
        piece, token = rng.choice(pieces), rng.choice(TOKENS)
        before, after = content[: piece.start()], content[piece.end() :]
        middle = rng.choice([token, token + piece[0], piece[0] * 2, rng.choice(pieces)[0], b""])
        everywhere = content.replace(piece[0], token)
        (content,) = rng.choices([before + middle + after, everywhere, before], [10, 3, 1])
    return content


def packed(name: str, content: bytes) -> Iterator[tuple[str, bytes]]:
    """A CSV file in each of the containers that tables come in."""
    yield f"{name}.gz", gzip.compress(content, mtime=0)
    buffers = {ending: io.BytesIO() for ending in ("zip", "tar", "parquet", "xlsx")}
    with zipfile.ZipFile(buffers["zip"], "w") as archive:
        archive.writestr(zipfile.ZipInfo(name), content)
    with tarfile.open(fileobj=buffers["tar"], mode="w") as tar:
        entry = tarfile.TarInfo(name)
        entry.size = len(content)
        tar.addfile(entry, io.BytesIO(content))
    pl.read_csv(content).write_parquet(buffers["parquet"])
    pl.read_csv(content).write_excel(buffers["xlsx"])
    yield from ((f"{name}.{ending}", buffer.getvalue()) for ending, buffer in buffers.items())


def check_trips(network: RoadNetwork, path: Path) -> None:
    trips = read_trips(path, network).trips
    assert len(trips.table) == len(trips) and not trips.table["trip_id"].has_nulls()
    if isinstance(trips, GpsTrips):
        assert len(trips.times) == len(trips.fixes.values) == trips.fixes.starts[-1]
        assert (np.abs(trips.fixes.values) <= (180, 90)).all()
    else:
        assert all(len(edges) and network.is_path(edges) for edges in trips.pieces)


def failure(read: Callable[[Path], object], path: Path) -> str | None:
    """The error's type and the line of pathlens that it came through."""
    faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
    try:
        read(path)
    except PathlensError:
        pass
    except (Exception, pl.exceptions.PanicException) as error:
        frames = traceback.extract_tb(error.__traceback__)
        ours = [
            frame
            for frame in frames
            if Path(frame.filename).is_relative_to(SAMPLES.parents[1] / "core")
        ]
        frame = (ours or frames)[-1]
        return f"{type(error).__name__} at {frame.filename}:{frame.lineno}\n{error!s:.200}"
    finally:
        faulthandler.cancel_dump_traceback_later()
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="*", help="trips, network or tracks")
    parser.add_argument("--out", type=Path, help="where the inputs that fail are kept")
    args = parser.parse_args()
    out = args.out or Path(tempfile.mkdtemp(prefix="findings-"))
    out.mkdir(parents=True, exist_ok=True)

    network = read_network(SAMPLES / "network" / "edges.csv").network
    readers: dict[str, Callable[[Path], object]] = {
        "trips": partial(check_trips, network),
        "network": read_network,
        "tracks": read_tracks,
    }
    samples = []
    for path in sorted(SAMPLES.glob(f"{args.only}/*")):
        forms = [(path.name, path.read_bytes())]
        forms += packed(*forms[0]) if path.name == "fixes.csv" else []
        samples += [(readers[path.parent.name], *form) for form in forms]
    for read, name, content in samples:  # a sample that does not read would test nothing
        (out / name).write_bytes(content)
        read(out / name)
        (out / name).unlink()

    rng, seen, end = random.Random(args.seed), set(), time.monotonic() + args.seconds
    for run, (read, name, content) in enumerate(itertools.cycle(samples)):
        if time.monotonic() > end:
            break
        path = out / f"{args.seed}-{run}-{name}"  # stays there if the process dies
        path.write_bytes(mutate(content, rng))
        found = failure(read, path)
        if found and (place := found.partition("\n")[0]) not in seen:
            seen.add(place)
            print(f"{path}: {found}\n", flush=True)
        else:
            path.unlink()
    print(f"{run:,} inputs, {len(seen)} findings")
    return bool(seen)


if __name__ == "__main__":
    sys.exit(main())
