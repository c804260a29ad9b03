"""Unit guides: a page to its unit and its assessment tasks."""
