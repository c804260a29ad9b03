"""What a crawl writes and shows."""
