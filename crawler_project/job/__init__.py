"""The job store, and the scheduler on it."""
