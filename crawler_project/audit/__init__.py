"""What a job says about a site: broken links, the link graph and the report."""
