-- What matching has found, beside the table `hits`. See matches.py.

-- Every different passage of each hit. The first few are its snippets.
CREATE TABLE hit_passages (
    url_id INTEGER NOT NULL,
    keyword INTEGER NOT NULL,
    place INTEGER NOT NULL,
    text TEXT NOT NULL,
    marks TEXT NOT NULL,  -- JSON: the start and the end of each match
    section TEXT,  -- JSON, unless it is plain text of the page
    sentence INTEGER NOT NULL,  -- a hash of the sentences that hold its matches
    fresh INTEGER NOT NULL,  -- 0 if a watch or a baseline has told it before
    PRIMARY KEY (url_id, keyword, place)
) WITHOUT ROWID;

-- The sections of a page's text as JSON, if it has any.
CREATE TABLE sections (url_id INTEGER PRIMARY KEY, list TEXT NOT NULL);

-- A few of the replies in which a keyword stands with no hit. `flags` is JSON: the rest of each NearMiss. See near.py.
CREATE TABLE near_misses (
    url_id INTEGER NOT NULL,
    keyword INTEGER NOT NULL,
    text TEXT NOT NULL,  -- the keyword's
    flags TEXT NOT NULL,
    PRIMARY KEY (url_id, keyword)
) WITHOUT ROWID;
