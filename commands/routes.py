"""Commands for trips on roads: match, routes and elbow."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..core.errors import InputError
from ..core.routes.lines.settings import DEFAULT_WALK_M
from ..core.routes.settings import DEFAULT_MAX_K
from ..core.workspace.route_query import RouteQuery
from . import options
from .options import PATH, check_outputs
from .route_inputs import ChosenTrips, choosing_trips, chosen_trips, opened_files
from .route_outputs import check_route_outputs, write_outputs
from .terminal import notice, print_json, print_table, showing_progress

if TYPE_CHECKING:
    import polars as pl

    from ..core.routes.solution import Solution

common = options.together(
    options.reading_network, options.reading_files, options.in_workspace, options.on_cluster
)


@click.command()
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="TRIPS...")
@click.option("-o", "--output", required=True, type=PATH, help="A CSV of trip_id and edges.")
@click.option("--set-aside", type=PATH, help="A CSV of what was left out, and why.")
@common
def match(files: tuple[Path, ...], output: Path, set_aside: Path | None, **given: Any) -> None:
    """Match GPS trips to the roads of a --network."""
    from ..core.io.exports.routes import write_matches
    from ..core.io.tables.spreadsheets import write_csv

    check_outputs((*files, *given["network"]), tables=(output, set_aside))
    with showing_progress(), opened_files(options.open_workspace(), files, given) as (data, counts):
        write_matches(output, data.network, data.load_parts())
        if set_aside:
            write_csv(counts.left_out, set_aside)
    notice(f"Matched {counts.matched:,} of {counts.matched + counts.lost:,} trips.")


@click.command()
@options.query_flags(RouteQuery)
@options.as_json
@click.option("-o", "--output", type=PATH, help="geojson, gpkg, parquet, csv, gpx, png or html.")
@click.option("--assignments", type=PATH, help="A CSV of each trip's route and distance.")
@click.option("--trips-output", type=PATH, help="The routes' trips: csv, parquet, geojson or gpkg.")
@click.option(
    "--select", metavar="0,3", callback=options.numbers, help="Export these rows, counted from 0."
)
@click.option("--quality", is_flag=True, help="Add validity indices and each route's stability.")
@click.option("--walk", type=float, metavar="M", help="The walk to count riders by [default: 400].")
@click.option("--save", metavar="NAME", help="Keep the result as a run of the dataset.")
@choosing_trips
@common
def routes(files: tuple[Path, ...], as_json: bool, **given: Any) -> None:
    """Find the k routes that the most travel follows."""
    from ..core.drawing.captions import door_to_door_line, matching_line

    if (given["k"] is None) == (given["capacity"] is None):
        raise InputError("Give either -k or --capacity. `pathlens elbow` suggests a k.")
    check_route_outputs(files, given)
    with showing_progress(), chosen_trips(files, given) as chosen:
        solution = chosen.solve()
        names = chosen.names(solution.routes)
        result = _as_dict(chosen, solution, names) | {"seconds": chosen.seconds()}
        if given["quality"]:
            result["validity"] = asdict(chosen.analysis.validity([solution])[0])
            result["stability"] = chosen.analysis.stability(solution)
        if given["walk"] is not None or not as_json:
            walk_m = DEFAULT_WALK_M if given["walk"] is None else given["walk"]
            riders = chosen.analysis.riders(solution, walk_m)
            result["riders"] = asdict(riders)
        write_outputs(chosen, solution, names, given)
        if given["save"]:
            chosen.workspace.routes.save_run(given["save"], chosen.query)
        counts = chosen.analysis.counts()
    if solution.sample_size:
        notice(f"The routes were found on a sample of {solution.sample_size:,} trips.")
    if line := matching_line(counts, bool(chosen.query.filter)):
        notice(line)
    if as_json:
        print_json(result)
    else:
        _print_routes(result, door_to_door_line(riders))


@click.command()
@click.option("--max-k", type=click.IntRange(1), default=DEFAULT_MAX_K, show_default=True)
@options.query_flags(RouteQuery, without=("k", "capacity", "updated_from", "numbers", "run"))
@options.as_json
@choosing_trips
@common
def elbow(files: tuple[Path, ...], max_k: int, as_json: bool, **given: Any) -> None:
    """Give the objective for each k, and suggest one."""
    from ..core.analysis.routes.elbow import suggested_k

    with showing_progress(), chosen_trips(files, given) as chosen:
        curve, suggested = chosen.analysis.elbow(max_k), suggested_k(chosen.analysis)
    objectives = [solution.objective_m for solution in curve]
    ks = list(range(1, len(curve) + 1))
    if as_json:
        seconds = chosen.seconds()
        print_json(
            {"k": ks, "objective_m": objectives, "suggested_k": suggested, "seconds": seconds}
        )
        return
    rows = [
        (k, f"{s.objective_m / 1000:,.1f}", f"{s.coverage:.1%}", "suggested" * (k == suggested))
        for k, s in zip(ks, curve, strict=True)
    ]
    print_table([">k", ">Objective (km)", ">Travel covered", ""], rows)
    if suggested not in ks:
        click.echo(f"\nThe suggested k is {suggested}, beyond the end of this table.")


def _as_dict(chosen: ChosenTrips, solution: "Solution", names: Sequence[str]) -> dict[str, Any]:
    from ..core.drawing.captions import number_of

    ids = _json_ids(chosen.analysis.network.edge_ids)
    counts = chosen.analysis.counts()
    return {
        "objective_m": solution.objective_m,
        "trips": solution.trips,
        "unmatched": counts.unmatched,
        "off_map": counts.off_map,
        "unserved": solution.unserved,
        "coverage": solution.coverage,
        "routes": [
            {
                "number": number_of(route),
                "name": name,
                "edges": ids.gather(list(route.edges)).to_list(),
                "trips": route.trips,
                "length_m": route.length_m,
                "covered_m": route.covered_m,
                "pinned": route.pinned,
                "leftover": route.is_leftover,
            }
            for name, route in zip(names, solution.routes, strict=True)
        ],
        "sample_size": solution.sample_size,
        "iterations": [asdict(iteration) for iteration in solution.history],
    }


def _json_ids(ids: "pl.Series") -> "pl.Series":
    """Numbers where every id is one that any JSON reader keeps exactly, and text otherwise."""
    return ids.str.to_integer() if ids.str.contains("^(0|-?[1-9][0-9]{0,14})$").all() else ids


def _print_routes(result: dict[str, Any], riders_line: str) -> None:
    header = [">Route", "Name", ">Trips", ">Riders", ">Length (km)", ">--select"]
    rows = [
        [
            route["number"],
            route["name"] + " (leftover trips)" * route["leftover"],
            f"{route['trips']:,}",
            f"{result['riders']['by_route'][index]:,}",
            f"{route['length_m'] / 1000:.2f}",
            index,
        ]
        for index, route in enumerate(result["routes"])
    ]
    if "stability" in result:
        header.append(">Comes back")
        rows = [
            [*row, f"{share:.0%}"] for row, share in zip(rows, result["stability"], strict=True)
        ]
    print_table(header, rows)
    click.echo(
        f"\nThe routes cover {result['coverage']:.1%} of all travel; {result['unserved']:,} of "
        f"{result['trips']:,} trips share no road with their nearest route. "
        f"Objective: {result['objective_m'] / 1000:,.1f} km.\n{riders_line}"
    )
    if indices := result.get("validity"):
        click.echo()
        values = [(name, "" if v is None else f"{v:,.3f}") for name, v in indices["values"].items()]
        print_table([f"Index, on {indices['sample_size']:,} trips", ">Value"], values)


COMMANDS = (match, routes, elbow)
