"""Trains and scores the reading of assessment schemes. See docs/unitguide.md."""
