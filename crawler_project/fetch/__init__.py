"""How a page is got: transport, bodies, revalidation, credentials and WARC."""
