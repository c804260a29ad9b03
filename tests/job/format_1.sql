PRAGMA application_id = 1129469772;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE job (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "job" VALUES('command','"linkspider seed=http://site.test/"');
INSERT INTO "job" VALUES('identity','"a5f3586a14ba398c9e470b1e783b996b6b5d2f27df8a153db8c0fb794b7a7d64"');
INSERT INTO "job" VALUES('limits','{"depth":5,"pages":null,"pages_per_site":null}');
INSERT INTO "job" VALUES('progress','"unfinished"');
INSERT INTO "job" VALUES('spider','"linkspider"');
INSERT INTO "job" VALUES('started_at','"2027-01-02T09:17:39+00:00"');
CREATE TABLE links (page INTEGER PRIMARY KEY, targets TEXT NOT NULL, nofollow TEXT NOT NULL);
INSERT INTO "links" VALUES(1,'[2,3]','[]');
CREATE TABLE rows (id INTEGER PRIMARY KEY AUTOINCREMENT, url INTEGER, late INTEGER NOT NULL, data TEXT NOT NULL);
INSERT INTO "rows" VALUES(1,1,0,'{"url":"http://site.test/","status":200,"depth":0,"title":"Page","description":"","text":"link link","content_type":"text/html; charset=utf-8","referrer":"","fetched_at":"2027-01-02T09:17:39+00:00","error":""}');
INSERT INTO "rows" VALUES(2,2,0,'{"url":"http://site.test/a","status":200,"depth":1,"title":"Page","description":"","text":"","content_type":"text/html; charset=utf-8","referrer":"http://site.test/","fetched_at":"2027-01-02T09:17:39+00:00","error":""}');
CREATE TABLE sites (
    name TEXT PRIMARY KEY,
    crawl_delay REAL NOT NULL,
    not_before REAL NOT NULL
) WITHOUT ROWID;
INSERT INTO "sites" VALUES('site.test',0.0,1.79888145970231056215e+09);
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
INSERT INTO "urls" VALUES(1,'http://site.test/','http://site.test/','site.test','page',NULL,NULL,0,0,0,NULL,'done',NULL,200,NULL,NULL,'text/html; charset=utf-8','Page',0,0,0);
INSERT INTO "urls" VALUES(2,'http://site.test/a','http://site.test/a','site.test','page',1,1,1,0,0,NULL,'done',NULL,200,NULL,NULL,'text/html; charset=utf-8','Page',0,0,0);
INSERT INTO "urls" VALUES(3,'http://site.test/b','http://site.test/b','site.test','page',1,1,1,0,0,NULL,'active',NULL,NULL,NULL,NULL,NULL,NULL,0,0,0);
CREATE INDEX queue ON urls (site, kind IN ('page', 'sitemap'), depth, priority DESC) WHERE state = 'queued';
CREATE VIEW edges (page, target, nofollow) AS
    SELECT page, value, 0 FROM links, json_each(targets)
    UNION ALL
    SELECT page, value, 1 FROM links, json_each(nofollow);
CREATE INDEX late_rows ON rows (id) WHERE late;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('rows',2);
COMMIT;
