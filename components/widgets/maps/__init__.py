"""Maps of roads and routes, and a camera's scene."""
