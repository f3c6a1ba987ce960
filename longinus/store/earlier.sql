-- What a hunt is compared with. See earlier.py.

CREATE TABLE earlier_passages (
    url TEXT NOT NULL,
    keyword TEXT NOT NULL,
    place INTEGER NOT NULL,
    text TEXT NOT NULL,
    told_gone INTEGER NOT NULL,  -- 1 once this hunt has said that it is gone
    PRIMARY KEY (url, keyword, place)
) WITHOUT ROWID;

-- `page` is JSON: an EarlierPage.
CREATE TABLE earlier_pages (url TEXT PRIMARY KEY, page TEXT NOT NULL);
