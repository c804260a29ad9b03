"""Trains and scores the choice of main content. See docs/corpus.md."""
