ALTER TABLE urls ADD COLUMN fault TEXT;
ALTER TABLE urls ADD COLUMN detail TEXT;
ALTER TABLE urls ADD COLUMN fetched_at TEXT;
ALTER TABLE urls ADD COLUMN soft_404 INTEGER NOT NULL DEFAULT 0;
-- Of a page that brought nothing new: seen, echo or led.
ALTER TABLE urls ADD COLUMN novelty TEXT;
-- The pattern for which the URL was put off. If it is queued all the same, it is a sample.
ALTER TABLE urls ADD COLUMN pattern TEXT;
CREATE INDEX put_off ON urls (site, pattern, reason) WHERE pattern IS NOT NULL AND state = 'skipped';

CREATE TABLE patterns (
    site TEXT NOT NULL,
    pattern TEXT NOT NULL,
    fruitful INTEGER NOT NULL,
    barren INTEGER NOT NULL,
    leads INTEGER NOT NULL,
    allowance INTEGER NOT NULL,
    sign TEXT NOT NULL,
    reviewed INTEGER NOT NULL,
    PRIMARY KEY (site, pattern)
) WITHOUT ROWID;

-- Of what the latest pages have said.
CREATE TABLE checksums (generation INTEGER NOT NULL, packed BLOB NOT NULL);
CREATE INDEX generations ON checksums (generation);

CREATE TABLE snapshots (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    url TEXT NOT NULL,
    status INTEGER NOT NULL,
    headers TEXT NOT NULL,
    encoding TEXT NOT NULL,
    fetched_at TEXT NOT NULL,
    response_ms INTEGER NOT NULL,
    lastmod TEXT,
    body BLOB NOT NULL
);

CREATE TABLE changes (key TEXT PRIMARY KEY, url TEXT NOT NULL, change TEXT NOT NULL, detail TEXT NOT NULL);

CREATE TABLE texts (digest TEXT PRIMARY KEY, url TEXT NOT NULL) WITHOUT ROWID;

-- Only a crawl that was logged in skipped links for logging out. Who it was cannot be told.
INSERT INTO job SELECT 'user', '""' FROM urls WHERE reason = 'logout' LIMIT 1;
UPDATE urls SET reason = 'action' WHERE reason = 'logout';

-- Format 1 has a failure in words only.
UPDATE urls SET detail = replace(error, 'robots.txt could not be read: ', '') WHERE state = 'failed';
UPDATE urls SET fault = CASE
    WHEN detail != error AND (detail LIKE 'HTTP %' OR detail LIKE 'the body%' OR detail LIKE 'too large%')
        THEN 'robots'
    WHEN error LIKE 'could not be rendered%' THEN 'render'
    WHEN error LIKE 'bad sitemap%' THEN 'sitemap'
    WHEN error LIKE '%(through the proxy)' THEN 'proxy'
    WHEN status < 300 THEN 'code'
    ELSE 'other'
END WHERE detail IS NOT NULL;
