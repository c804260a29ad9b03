"""A page to its links, text, tables and columns; sitemaps and robots.txt. Pure functions."""
