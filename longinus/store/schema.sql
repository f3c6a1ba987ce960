-- With the other .sql files, the save format. A change needs a new FORMAT in database.py, and migrations.

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);  -- values are JSON

-- The user's own callback and filter. Without `pickle`, `problem` says why it could not be saved.
CREATE TABLE code (role TEXT PRIMARY KEY, pickle BLOB, problem TEXT);

CREATE TABLE cookies (key TEXT PRIMARY KEY, cookie TEXT NOT NULL);  -- both JSON

CREATE TABLE scopes (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    folder TEXT NOT NULL,
    guarded INTEGER NOT NULL,
    seed_id INTEGER NOT NULL
);

CREATE TABLE seeds (
    id INTEGER PRIMARY KEY,
    given TEXT NOT NULL UNIQUE,
    url TEXT NOT NULL,  -- the form of it that answered
    url_id INTEGER,  -- NULL for a folder or an archive, which only lists pages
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
    reason TEXT,  -- NULL also for a sitemap that was read, which is `excluded` and counted nowhere
    detail TEXT,  -- if it is excluded, a regular expression for the addresses of its kind
    http_status INTEGER,
    redirect_to TEXT,
    via TEXT,
    format TEXT,
    title TEXT,
    hops INTEGER NOT NULL,  -- these four: the route by which it was first reached
    depth INTEGER NOT NULL,  -- 1 for each link within a registered domain, and 100 for each that leaves it
    parent_id INTEGER,
    seed_id INTEGER NOT NULL,
    rank REAL NOT NULL,  -- the lowest is visited first
    admitted INTEGER NOT NULL,  -- 0 while a better route could lift its refusal
    inside INTEGER NOT NULL,  -- 0 if it is outside every seed's scope
    held INTEGER NOT NULL DEFAULT 0,  -- no seed has picked it yet, under --max-pages-per-seed
    again INTEGER NOT NULL DEFAULT 0,  -- a resumed hunt tries it again
    reported INTEGER NOT NULL DEFAULT 0,
    found_at REAL NOT NULL,
    ended_at REAL,
    address TEXT,  -- to request, if its name lacks a session id
    role TEXT,  -- what it is, or may prove to be, if not a plain page: see task.py
    signs INTEGER NOT NULL DEFAULT 0,  -- the weight of those that it is a view
    rule TEXT,  -- these three: the ruling that gave it its state. NULL if that was before format 4.
    evidence TEXT,
    flag TEXT
);
CREATE INDEX queue ON urls (host, rank, id) WHERE state = 'queued' AND held = 0;

-- The best that each scope has brought to each URL.
CREATE TABLE arrivals (
    url_id INTEGER NOT NULL,
    scope_id INTEGER NOT NULL,
    links_left INTEGER NOT NULL,
    hops INTEGER NOT NULL,
    embedded INTEGER NOT NULL,
    picked INTEGER NOT NULL,
    PRIMARY KEY (url_id, scope_id)
) WITHOUT ROWID;

-- One a line: a letter for the kind of link, as frontier/queue.py names them, and then the URL.
-- Since format 4 a tab and the link's text follow, and after another tab may come its notes, as JSON.
CREATE TABLE links (url_id INTEGER PRIMARY KEY, targets TEXT NOT NULL, has_hit INTEGER NOT NULL);

-- `html` and `pieces` only under --keep-html. `pieces` is JSON: the markup of frames, and of what came and went.
CREATE TABLE texts (url_id INTEGER PRIMARY KEY, text TEXT NOT NULL, html TEXT, pieces TEXT);

CREATE TABLE hits (
    url_id INTEGER NOT NULL,
    keyword INTEGER NOT NULL,  -- its place in meta's keywords
    count INTEGER NOT NULL,
    snippets TEXT NOT NULL,  -- the first few of its passages. JSON, as is marks
    marks TEXT NOT NULL,
    delivered INTEGER NOT NULL DEFAULT 0,  -- 1 once it is; 2 if it never will be, since an earlier hunt has told it
    PRIMARY KEY (url_id, keyword)
);

-- Items, until they are delivered. `line` is JSON.
CREATE TABLE untold (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, line TEXT NOT NULL);

CREATE TABLE variants (path TEXT PRIMARY KEY, count INTEGER NOT NULL);  -- of its query, or of a seed's sitemaps

-- What a watch keeps from one round to the next. `validators` and `reading` are JSON.
CREATE TABLE watched (url TEXT PRIMARY KEY, validators TEXT NOT NULL, reading TEXT NOT NULL);

-- Results that a sink has not yet taken. `sink` is a digest of its URL, and `line` the result as JSON.
CREATE TABLE outbox (id INTEGER PRIMARY KEY, sink TEXT NOT NULL, line TEXT NOT NULL);
