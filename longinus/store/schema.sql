-- Save format 1. A change here needs a new version in database.py, and a migration.

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);  -- values are JSON

-- The user's own callback and filter. Without `pickle`, `problem` says why it could not be saved.
CREATE TABLE code (role TEXT PRIMARY KEY, pickle BLOB, problem TEXT);

CREATE TABLE cookies (key TEXT PRIMARY KEY, cookie TEXT NOT NULL);  -- both JSON

CREATE TABLE scopes (id INTEGER PRIMARY KEY, site TEXT NOT NULL, folder TEXT NOT NULL, guarded INTEGER NOT NULL);

CREATE TABLE seeds (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL,
    url_id INTEGER NOT NULL,
    origin INTEGER NOT NULL,
    links_left INTEGER NOT NULL,
    tag TEXT,
    final_id INTEGER,  -- where its redirects ended, and the scope taken there. NULL until it is visited.
    scope_id INTEGER
);
CREATE INDEX seeds_by_url ON seeds (url_id);

CREATE TABLE urls (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL UNIQUE,
    host TEXT NOT NULL,
    state TEXT NOT NULL,
    reason TEXT,
    detail TEXT,
    http_status INTEGER,
    redirect_to TEXT,
    via TEXT,
    format TEXT,
    title TEXT,
    hops INTEGER NOT NULL,  -- these three: the route by which it was first reached
    parent_id INTEGER,
    seed_id INTEGER NOT NULL,
    rank REAL NOT NULL,  -- the lowest is visited first
    admitted INTEGER NOT NULL,  -- 0 while a better route could lift its refusal
    inside INTEGER NOT NULL,  -- 0 if it is outside every seed's scope
    again INTEGER NOT NULL DEFAULT 0,  -- a resumed hunt tries it again
    reported INTEGER NOT NULL DEFAULT 0,
    found_at REAL NOT NULL,
    ended_at REAL
);
CREATE INDEX queue ON urls (host, rank, id) WHERE state = 'queued';

-- The best that each scope has brought to each URL.
CREATE TABLE arrivals (
    url_id INTEGER NOT NULL,
    scope_id INTEGER NOT NULL,
    links_left INTEGER NOT NULL,
    hops INTEGER NOT NULL,
    embedded INTEGER NOT NULL,
    PRIMARY KEY (url_id, scope_id)
) WITHOUT ROWID;

-- One a line: l (link), e (embedded) or r (redirect), and then the URL.
CREATE TABLE links (url_id INTEGER PRIMARY KEY, targets TEXT NOT NULL, has_hit INTEGER NOT NULL);

-- `html` and `pieces` only under --keep-html. `pieces` is JSON: the markup of frames, and of what came and went.
CREATE TABLE texts (url_id INTEGER PRIMARY KEY, text TEXT NOT NULL, html TEXT, pieces TEXT);

CREATE TABLE hits (
    url_id INTEGER NOT NULL,
    keyword INTEGER NOT NULL,  -- its place in meta's keywords
    count INTEGER NOT NULL,
    snippets TEXT NOT NULL,  -- JSON, as is marks
    marks TEXT NOT NULL,
    delivered INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (url_id, keyword)
);

CREATE TABLE variants (path TEXT PRIMARY KEY, count INTEGER NOT NULL);  -- of its query
