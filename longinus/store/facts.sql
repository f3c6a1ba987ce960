-- What each site has shown of itself. See facts.py.
CREATE TABLE facts (site TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (site, name));  -- JSON

-- The fragments of the links to a page that is not yet read, and the names of the elements of each page that was
-- rendered, one a line. See frontier/fragments.py.
CREATE TABLE fragments (url TEXT NOT NULL, fragment TEXT NOT NULL, label TEXT, PRIMARY KEY (url, fragment));
CREATE TABLE anchors (url_id INTEGER PRIMARY KEY, names TEXT NOT NULL);

-- Only when the hunt looks in data: which pages load each file, and each text that it gave. See loaded.py.
CREATE TABLE loaded (url_id INTEGER NOT NULL, page_id INTEGER NOT NULL, PRIMARY KEY (url_id, page_id));
CREATE TABLE loaded_texts (url_id INTEGER NOT NULL, digest TEXT NOT NULL, text TEXT NOT NULL, PRIMARY KEY (url_id, digest));

-- What is searched beside a page's text, as JSON, if it has any: see `Asides` in model.py.
CREATE TABLE asides (url_id INTEGER PRIMARY KEY, lists TEXT NOT NULL);
