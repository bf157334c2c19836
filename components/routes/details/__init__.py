"""The card on the map, about the selected routes or a road."""
