"""Splash and Chromium."""
