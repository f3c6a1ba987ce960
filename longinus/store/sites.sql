-- What a hunt has learnt of its sites.

-- How many of a site's pages have a block of text, up to a few. See frontier/own_text.py.
CREATE TABLE blocks (hash INTEGER PRIMARY KEY, pages INTEGER NOT NULL);

-- The parameters and segments that were proved to be a session id, or to be none. See frontier/sessions.py.
CREATE TABLE sessions (site TEXT NOT NULL, name TEXT NOT NULL, proof INTEGER NOT NULL, PRIMARY KEY (site, name));

-- The first page that was read for an address, less the id that it had. `agreed`: one with another id read the same.
CREATE TABLE twins (
    rest TEXT PRIMARY KEY,
    slot TEXT NOT NULL,
    url TEXT NOT NULL,
    digest INTEGER,  -- NULL until it is read in this round
    agreed INTEGER NOT NULL
);

-- The members of families that wait for a try, or lie on a counter. See frontier/repeats.py.
CREATE TABLE members (
    url TEXT PRIMARY KEY,
    pool TEXT,
    fruitless INTEGER NOT NULL,  -- pages in a row on the way to it
    along TEXT,  -- the counter that led to it
    waiting INTEGER NOT NULL,
    rank INTEGER NOT NULL  -- the lowest is tried first
);
CREATE INDEX waiting_members ON members (pool, rank) WHERE waiting = 1;

CREATE TABLE pools (
    name TEXT PRIMARY KEY,
    host TEXT NOT NULL,
    patience INTEGER NOT NULL,
    idle INTEGER NOT NULL  -- tries that no news has made up for
);
CREATE INDEX pools_of_host ON pools (host);
