"""A web crawler that is polite by default, fast, and never loses a page."""

__version__ = "1.0.0"
