"""An upload on its way to a dataset: its files, their preview and the corrections."""
