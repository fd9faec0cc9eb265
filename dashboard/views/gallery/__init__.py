"""The tab on which data is picked: recent projects, the served folder, samples, a simulated crowd, public sets."""

from dashboard.views.gallery.page import GalleryView

__all__ = ["GalleryView"]
