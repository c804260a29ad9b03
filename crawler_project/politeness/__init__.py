"""May we fetch this, and when?"""
