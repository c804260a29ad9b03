"""The words of a job's pages."""
