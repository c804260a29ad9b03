"""Spider arguments, declared once and checked once."""
