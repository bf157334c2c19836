"""Making datasets: from trips in memory (here), from files, and from uploads."""

from ...roads.network import RoadNetwork
from ...roads.trips import MatchedTrips
from ..store.datasets import Dataset
from ..workspace import Workspace
from .saving import save_roads, save_trips
from .trip_reading import ImportCounts


def import_trips(
    workspace: Workspace, network: RoadNetwork, trips: MatchedTrips, name: str
) -> Dataset:
    """Keep matched trips and their network as a new dataset, which the dashboard then lists."""
    counts = ImportCounts()
    counts.add(trips)
    draft = Dataset("", name, "trips", ())
    with workspace.datasets.staging() as folder:
        batch = save_trips(folder, network, [trips], counts, [])
        return workspace.datasets.add(save_roads(draft, folder, network, batch), folder)
