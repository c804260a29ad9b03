"""URLs: resolving, comparing and classifying them. Pure functions."""
