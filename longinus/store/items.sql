-- The tables of a scrape.

-- Where a URL's redirects end, or else what the recipe takes from its page, as JSON.
CREATE TABLE IF NOT EXISTS readings (url TEXT PRIMARY KEY, leads_to TEXT, reading TEXT);

-- The URLs whose pages list items.
CREATE TABLE IF NOT EXISTS lists (url TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS items (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    url TEXT NOT NULL,
    part TEXT NOT NULL,  -- JSON: what its list says of it
    fresh INTEGER NOT NULL DEFAULT 1,  -- one of its pages was visited since it was last looked at
    told TEXT  -- a digest of the fields with which it came out
);
CREATE INDEX IF NOT EXISTS fresh_items ON items (number) WHERE fresh = 1;

-- The detail pages of each item, and the redirects on the way to them.
CREATE TABLE IF NOT EXISTS needs (url TEXT NOT NULL, item INTEGER NOT NULL, PRIMARY KEY (url, item)) WITHOUT ROWID;

-- The selectors that have been tried, by their keys in the recipe.
CREATE TABLE IF NOT EXISTS selectors (key TEXT PRIMARY KEY, matched INTEGER NOT NULL);
