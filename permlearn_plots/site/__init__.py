"""The course as static pages, which need no server and make no outside request."""

from permlearn_plots.site.building import export_site

__all__ = ["export_site"]
