"""What a person sees: progress, logs, summaries and tables."""
