"""Pixi 5 to 7, for a project whose manifest does not show the release."""

from glslpack.hosts.pixi import PixiAdapter

ADAPTER = PixiAdapter(release=(7, 0))
