"""A self-contained WebGL2 page that explores a scene and holds the GPU's frame against the CPU's."""

from .page import Page, view

__all__ = ["Page", "view"]
