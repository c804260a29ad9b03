"""Parsing in a second process, for crawls that are fast enough to wait on the CPU."""
