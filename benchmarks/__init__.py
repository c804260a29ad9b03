"""Whole-process benchmarks. docs/speed.md has the method and the current figures."""
