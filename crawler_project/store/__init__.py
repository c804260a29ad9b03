"""A job on disk: its folder, schema, migrations and queries. The only place with SQL on a job."""
