"""What a job says about a site: the link graph, the checks, the tables and the report."""
