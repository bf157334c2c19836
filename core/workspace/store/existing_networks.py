"""The networks of today's lines that a dataset keeps."""

from dataclasses import dataclass

import msgspec
import numpy as np

from ...arrays import Ragged, starts_of
from ...errors import InputError
from ...records import digest_of, to_json
from ...routes.lines.existing import ExistingNetwork
from .database import Database


@dataclass(frozen=True)
class KeptNetwork:
    id: str  # a digest of its content
    name: str
    lines: int


class _Content(msgspec.Struct):
    names: tuple[str, ...]
    sizes: list[int]
    points: list[float]  # longitude and latitude in turn
    stop_names: tuple[str, ...]
    stop_places: list[float]


class ExistingNetworks:
    """`dataset` is an id in every method."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, dataset: str, name: str, network: ExistingNetwork) -> KeptNetwork:
        """Adding the same lines again only renames them."""
        content = _Content(
            network.names,
            network.directions.sizes.tolist(),
            network.directions.values.ravel().tolist(),
            network.stop_names,
            network.stop_places.ravel().tolist(),
        )
        kept = KeptNetwork(digest_of(content)[:12], name, len(network.line_names))
        with self._database.writing() as connection:
            row = (dataset, kept.id, name, kept.lines, to_json(content))
            connection.execute("REPLACE INTO existing_networks VALUES (?, ?, ?, ?, ?)", row)
        return kept

    def all(self, dataset: str) -> list[KeptNetwork]:
        """The newest first."""
        query = (
            "SELECT id, name, lines FROM existing_networks WHERE dataset = ? ORDER BY rowid DESC"
        )
        with self._database.reading() as connection:
            return [KeptNetwork(*row) for row in connection.execute(query, [dataset])]

    def get(self, dataset: str, id_or_name: str) -> KeptNetwork:
        for kept in self.all(dataset):
            if id_or_name in (kept.id, kept.name):
                return kept
        raise InputError(f"There is no file of today's lines called {id_or_name!r}.")

    def load(self, dataset: str, network_id: str) -> ExistingNetwork:
        query = "SELECT content FROM existing_networks WHERE dataset = ? AND id = ?"
        with self._database.reading() as connection:
            (stored,) = connection.execute(query, [dataset, network_id]).fetchone()
        content = msgspec.json.decode(stored, type=_Content)
        directions = Ragged(starts_of(content.sizes), np.reshape(content.points, (-1, 2)))
        places = np.reshape(content.stop_places, (-1, 2))
        return ExistingNetwork(content.names, directions, content.stop_names, places)

    def delete(self, dataset: str, network_id: str) -> None:
        query = "DELETE FROM existing_networks WHERE dataset = ? AND id = ?"
        with self._database.writing() as connection:
            connection.execute(query, [dataset, network_id])
