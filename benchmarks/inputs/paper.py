"""The trips that the measures and paper benchmarks run on."""

import argparse
from pathlib import Path

import numpy as np

from pathlens.core.arrays import Ragged
from pathlens.core.io.networks import read_network
from pathlens.core.io.trips import read_trips
from pathlens.core.roads.matching import match_trips
from pathlens.core.roads.network import RoadNetwork
from pathlens.core.roads.trips import GpsTrips

from ..common import DATA
from .simulate import simulate_city, simulate_trips


def read_arguments(description: str, size: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description.partition("\n")[0])
    parser.add_argument("--data", type=Path, default=DATA, help="holds road/porto/edges.csv.gz")
    parser.add_argument("--network", type=Path, help="default: Porto, or else a simulated city")
    parser.add_argument("--trips", type=Path, help="GPS or matched; default: simulated")
    parser.add_argument("--size", type=int, default=size, help="the most trips to use")
    args = parser.parse_args()
    if not args.network and (porto := args.data / "road/porto/edges.csv.gz").exists():
        args.network = porto
    if args.trips and not args.network:
        parser.error("--trips needs --network")
    return args


def inputs(args: argparse.Namespace) -> tuple[RoadNetwork, Ragged]:
    """The network, and the trips in a random order. Prints what they are."""
    network = read_network(args.network).network if args.network else simulate_city()
    if args.trips:
        read = read_trips(args.trips, network).trips
        matched = match_trips(network, read) if isinstance(read, GpsTrips) else read
        paths = network.connected_pieces(matched.paths)  # any of them may be made a route
        trips = paths.take(np.random.default_rng(0).permutation(len(paths))[: args.size])
    else:
        trips = simulate_trips(network, args.size)
    print(
        f"{len(trips):,} trips ({args.trips.name if args.trips else 'simulated'}) of "
        f"{trips.sizes.mean():.0f} edges on average, on a network of {len(network):,} edges "
        f"({args.network.name if args.network else 'simulated'}).\n"
    )
    return network, trips
