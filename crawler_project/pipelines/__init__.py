"""Clean and check items."""
