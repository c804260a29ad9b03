CREATE TABLE job (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE sites (
    name TEXT PRIMARY KEY,
    crawl_delay REAL NOT NULL,
    not_before REAL NOT NULL
) WITHOUT ROWID;

CREATE TABLE urls (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    url TEXT NOT NULL,
    site TEXT NOT NULL,
    kind TEXT NOT NULL,
    seed INTEGER,
    referrer INTEGER,
    depth INTEGER NOT NULL,
    priority INTEGER NOT NULL,
    hops INTEGER NOT NULL,
    data TEXT,
    state TEXT NOT NULL,
    reason TEXT,
    status INTEGER,
    error TEXT,
    target INTEGER,
    content_type TEXT,
    title TEXT,
    noindex INTEGER NOT NULL DEFAULT 0,
    passing INTEGER NOT NULL DEFAULT 0,
    replay INTEGER NOT NULL DEFAULT 0
);

-- Assets and checks come first: they finish off pages that are done, and no budget holds them back.
CREATE INDEX queue ON urls (site, kind IN ('page', 'sitemap'), depth, priority DESC) WHERE state = 'queued';

CREATE TABLE links (page INTEGER PRIMARY KEY, targets TEXT NOT NULL, nofollow TEXT NOT NULL);

CREATE VIEW edges (page, target, nofollow) AS
    SELECT page, value, 0 FROM links, json_each(targets)
    UNION ALL
    SELECT page, value, 1 FROM links, json_each(nofollow);

CREATE TABLE rows (id INTEGER PRIMARY KEY AUTOINCREMENT, url INTEGER, late INTEGER NOT NULL, data TEXT NOT NULL);

CREATE INDEX late_rows ON rows (id) WHERE late;
