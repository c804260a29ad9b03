"""The offline copy that the mirror spider makes."""
