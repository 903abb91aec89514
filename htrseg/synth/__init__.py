"""Rendered pages and strings, with exact truth."""
