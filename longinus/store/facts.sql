-- What each site has shown of itself. See facts.py.
CREATE TABLE facts (site TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (site, name));  -- JSON
