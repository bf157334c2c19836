"""Every benchmark, one after another: `python -m benchmarks [NAME ...]`.

Each also runs alone, with options of its own: `python -m benchmarks.kpaths --help`.
"""

import subprocess
import sys

NAMES = (
    "features",
    "commands",
    "importing.readers",
    "importing.first_routes",
    "kpaths",
    "lines",
    "matching",
    "match_commands",
    "fleet_gps",
    "tracks",
    "track_grid",
    "labelling",
    "measures",
    "paper",
    "browser",
    "browser_lines",
    "browser_tracks",
)


def main() -> None:
    if unknown := set(sys.argv[1:]) - set(NAMES):
        sys.exit(f"There is no benchmark {unknown.pop()!r}. Choose from {', '.join(NAMES)}.")
    failed = []
    for name in sys.argv[1:] or NAMES:
        print(f"## {name}\n", flush=True)
        if subprocess.call([sys.executable, "-m", f"benchmarks.{name}"]):
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
