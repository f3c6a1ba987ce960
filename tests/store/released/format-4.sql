CREATE SCHEMA format_4;
CREATE TABLE format_4.anchors (
    url_id bigint NOT NULL,
    names text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE format_4.arrivals (
    url_id bigint NOT NULL,
    scope_id bigint NOT NULL,
    links_left bigint NOT NULL,
    hops bigint NOT NULL,
    embedded bigint NOT NULL,
    picked bigint NOT NULL
);
CREATE TABLE format_4.asides (
    url_id bigint NOT NULL,
    lists text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE format_4.blocks (
    hash bigint NOT NULL,
    pages bigint NOT NULL
);
CREATE TABLE format_4.code (
    role text COLLATE pg_catalog."C",
    pickle bytea,
    problem text COLLATE pg_catalog."C"
);
CREATE TABLE format_4.cookies (
    key text COLLATE pg_catalog."C",
    cookie text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE format_4.earlier_pages (
    url text COLLATE pg_catalog."C",
    page text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE format_4.earlier_passages (
    url text NOT NULL COLLATE pg_catalog."C",
    keyword text NOT NULL COLLATE pg_catalog."C",
    place bigint NOT NULL,
    text text NOT NULL COLLATE pg_catalog."C",
    told_gone bigint NOT NULL
);
CREATE TABLE format_4.facts (
    site text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE format_4.fragments (
    url text NOT NULL COLLATE pg_catalog."C",
    fragment text NOT NULL COLLATE pg_catalog."C",
    label text COLLATE pg_catalog."C"
);
CREATE TABLE format_4.hit_passages (
    url_id bigint NOT NULL,
    keyword bigint NOT NULL,
    place bigint NOT NULL,
    text text NOT NULL COLLATE pg_catalog."C",
    marks text NOT NULL COLLATE pg_catalog."C",
    section text COLLATE pg_catalog."C",
    sentence bigint NOT NULL,
    fresh bigint NOT NULL
);
CREATE TABLE format_4.hits (
    url_id bigint NOT NULL,
    keyword bigint NOT NULL,
    count bigint NOT NULL,
    snippets text NOT NULL COLLATE pg_catalog."C",
    marks text NOT NULL COLLATE pg_catalog."C",
    delivered bigint DEFAULT 0 NOT NULL
);
CREATE TABLE format_4.items (
    number bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    url text NOT NULL COLLATE pg_catalog."C",
    part text NOT NULL COLLATE pg_catalog."C",
    fresh bigint DEFAULT 1 NOT NULL,
    told text COLLATE pg_catalog."C"
);
CREATE TABLE format_4.links (
    url_id bigint NOT NULL,
    targets text NOT NULL COLLATE pg_catalog."C",
    has_hit bigint NOT NULL
);
CREATE TABLE format_4.lists (
    url text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE format_4.loaded (
    url_id bigint NOT NULL,
    page_id bigint NOT NULL
);
CREATE TABLE format_4.loaded_texts (
    url_id bigint NOT NULL,
    digest text NOT NULL COLLATE pg_catalog."C",
    text text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE format_4.longinus (
    format integer NOT NULL,
    stamp text NOT NULL
);
CREATE TABLE format_4.members (
    url text COLLATE pg_catalog."C",
    pool text COLLATE pg_catalog."C",
    fruitless bigint NOT NULL,
    along text COLLATE pg_catalog."C",
    waiting bigint NOT NULL,
    rank bigint NOT NULL
);
CREATE TABLE format_4.meta (
    key text COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE format_4.near_misses (
    url_id bigint NOT NULL,
    keyword bigint NOT NULL,
    text text NOT NULL COLLATE pg_catalog."C",
    flags text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE format_4.needs (
    url text NOT NULL COLLATE pg_catalog."C",
    item bigint NOT NULL
);
CREATE TABLE format_4.outbox (
    id bigint NOT NULL,
    sink text NOT NULL COLLATE pg_catalog."C",
    line text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE format_4.seeds (
    id bigint NOT NULL,
    given text NOT NULL COLLATE pg_catalog."C",
    url text NOT NULL COLLATE pg_catalog."C",
    url_id bigint,
    origin bigint NOT NULL,
    links_left bigint NOT NULL,
    tag text COLLATE pg_catalog."C",
    final_id bigint,
    scope_id bigint
);
CREATE TABLE format_4.texts (
    url_id bigint NOT NULL,
    text text NOT NULL COLLATE pg_catalog."C",
    html text COLLATE pg_catalog."C",
    pieces text COLLATE pg_catalog."C"
);
CREATE TABLE format_4.urls (
    id bigint NOT NULL,
    url text NOT NULL COLLATE pg_catalog."C",
    host text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    reason text COLLATE pg_catalog."C",
    detail text COLLATE pg_catalog."C",
    http_status bigint,
    redirect_to text COLLATE pg_catalog."C",
    via text COLLATE pg_catalog."C",
    format text COLLATE pg_catalog."C",
    title text COLLATE pg_catalog."C",
    hops bigint NOT NULL,
    depth bigint NOT NULL,
    parent_id bigint,
    seed_id bigint NOT NULL,
    rank double precision NOT NULL,
    admitted bigint NOT NULL,
    inside bigint NOT NULL,
    held bigint DEFAULT 0 NOT NULL,
    again bigint DEFAULT 0 NOT NULL,
    reported bigint DEFAULT 0 NOT NULL,
    found_at double precision NOT NULL,
    ended_at double precision,
    address text COLLATE pg_catalog."C",
    role text COLLATE pg_catalog."C",
    signs bigint DEFAULT 0 NOT NULL,
    rule text COLLATE pg_catalog."C",
    evidence text COLLATE pg_catalog."C",
    flag text COLLATE pg_catalog."C"
);
CREATE VIEW format_4.pages AS
 SELECT u.id,
    u.parent_id,
    u.url,
    s.tag,
    u.depth,
    t.html AS content,
    t.text AS plaintext,
    to_timestamp(u.found_at) AS queued,
        CASE
            WHEN (u.state = ANY (ARRAY['read'::text, 'partial'::text, 'redirect'::text])) THEN to_timestamp(u.ended_at)
            ELSE NULL::timestamp with time zone
        END AS fetched,
        CASE
            WHEN (u.state = ANY (ARRAY['unread'::text, 'missing'::text])) THEN to_timestamp(COALESCE(u.ended_at, u.found_at))
            ELSE NULL::timestamp with time zone
        END AS failed,
        CASE
            WHEN (u.state = 'missing'::text) THEN ('missing'::text || COALESCE((': '::text || u.http_status), ''::text))
            WHEN (u.state = ANY (ARRAY['partial'::text, 'unread'::text])) THEN (u.reason || COALESCE((': '::text || u.detail), ''::text))
            ELSE NULL::text
        END AS error
   FROM ((format_4.urls u
     LEFT JOIN format_4.seeds s ON ((s.id = u.seed_id)))
     LEFT JOIN format_4.texts t ON ((t.url_id = u.id)))
  WHERE (u.state <> 'excluded'::text);
CREATE TABLE format_4.pools (
    name text COLLATE pg_catalog."C",
    host text NOT NULL COLLATE pg_catalog."C",
    patience bigint NOT NULL,
    idle bigint NOT NULL
);
CREATE TABLE format_4.readings (
    url text COLLATE pg_catalog."C",
    leads_to text COLLATE pg_catalog."C",
    reading text COLLATE pg_catalog."C"
);
CREATE TABLE format_4.scopes (
    id bigint NOT NULL,
    site text NOT NULL COLLATE pg_catalog."C",
    folder text NOT NULL COLLATE pg_catalog."C",
    guarded bigint NOT NULL,
    seed_id bigint NOT NULL
);
CREATE TABLE format_4.sections (
    url_id bigint NOT NULL,
    list text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE format_4.selectors (
    key text COLLATE pg_catalog."C",
    matched bigint NOT NULL
);
CREATE TABLE format_4.sessions (
    site text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    proof bigint NOT NULL
);
CREATE TABLE format_4.twins (
    rest text COLLATE pg_catalog."C",
    slot text NOT NULL COLLATE pg_catalog."C",
    url text NOT NULL COLLATE pg_catalog."C",
    digest bigint,
    agreed bigint NOT NULL
);
CREATE TABLE format_4.untold (
    id bigint NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    line text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE format_4.variants (
    path text COLLATE pg_catalog."C",
    count bigint NOT NULL
);
CREATE TABLE format_4.watched (
    url text COLLATE pg_catalog."C",
    validators text NOT NULL COLLATE pg_catalog."C",
    reading text NOT NULL COLLATE pg_catalog."C"
);
INSERT INTO format_4.arrivals VALUES (1, 1, 9, 0, 0, 1);
INSERT INTO format_4.arrivals VALUES (2, 1, 9, 1, 0, 1);
INSERT INTO format_4.arrivals VALUES (3, 1, 9, 1, 0, 1);
INSERT INTO format_4.arrivals VALUES (4, 1, 9, 1, 0, 1);
INSERT INTO format_4.arrivals VALUES (5, 1, 8, 2, 0, 1);
INSERT INTO format_4.arrivals VALUES (6, 1, 8, 2, 0, 1);
INSERT INTO format_4.arrivals VALUES (7, 1, 8, 2, 0, 1);
INSERT INTO format_4.arrivals VALUES (8, 1, 9, 2, 0, 1);
INSERT INTO format_4.arrivals VALUES (9, 1, 9, 2, 0, 1);
INSERT INTO format_4.arrivals VALUES (10, 1, 9, 2, 0, 1);
INSERT INTO format_4.blocks VALUES (5103852065265668402, 3);
INSERT INTO format_4.blocks VALUES (5103852099224228674, 2);
INSERT INTO format_4.blocks VALUES (8444780893054139916, 1);
INSERT INTO format_4.blocks VALUES (8444780860766628737, 1);
INSERT INTO format_4.blocks VALUES (8444780890339187185, 3);
INSERT INTO format_4.blocks VALUES (5103852037903118887, 1);
INSERT INTO format_4.facts VALUES ('127.0.0.85', 'is indexed', 'true');
INSERT INTO format_4.facts VALUES ('127.0.0.85', 'pages', '4');
INSERT INTO format_4.facts VALUES ('127.0.0.85', 'menu size', '4');
INSERT INTO format_4.hit_passages VALUES (1, 0, 0, 'zebra giraffe link link link', '[0, 5]', NULL, -8089636562040600671, 1);
INSERT INTO format_4.hit_passages VALUES (3, 0, 0, 'zebra giraffe link link link', '[0, 5]', NULL, -8089636562040600671, 1);
INSERT INTO format_4.hits VALUES (1, 0, 1, '["zebra giraffe link link link"]', '[[0, 5]]', 1);
INSERT INTO format_4.hits VALUES (3, 0, 1, '["zebra giraffe link link link"]', '[[0, 5]]', 1);
INSERT INTO format_4.links VALUES (1, 'lhttp://127.0.0.85:18431/1	link
lhttp://127.0.0.85:18431/2	link
lhttp://127.0.0.85:18431/3	link', 1);
INSERT INTO format_4.links VALUES (2, 'lhttp://127.0.0.85:18431/4	link
lhttp://127.0.0.85:18431/5	link
lhttp://127.0.0.85:18431/6	link', 0);
INSERT INTO format_4.links VALUES (3, 'lhttp://127.0.0.85:18431/7	link
lhttp://127.0.0.85:18431/8	link
lhttp://127.0.0.85:18431/9	link', 1);
INSERT INTO format_4.longinus VALUES (4, '69ef3b110c8e4c1689236c3f0ee73cbc');
INSERT INTO format_4.members VALUES ('http://127.0.0.85:18431/4', '127.0.0.85 127.0.0.85/#?(path) new-value', 1, '(path)', 0, 0);
INSERT INTO format_4.members VALUES ('http://127.0.0.85:18431/5', '127.0.0.85 127.0.0.85/#?(path) new-value', 1, '*', 0, 0);
INSERT INTO format_4.members VALUES ('http://127.0.0.85:18431/6', '127.0.0.85 127.0.0.85/#?(path) new-value', 1, '*', 0, 0);
INSERT INTO format_4.members VALUES ('http://127.0.0.85:18431/7', '127.0.0.85 127.0.0.85/#?(path) new-value', 1, '(path)', 0, 0);
INSERT INTO format_4.members VALUES ('http://127.0.0.85:18431/8', '127.0.0.85 127.0.0.85/#?(path) new-value', 1, '*', 0, 0);
INSERT INTO format_4.members VALUES ('http://127.0.0.85:18431/9', '127.0.0.85 127.0.0.85/#?(path) new-value', 1, '*', 0, 0);
INSERT INTO format_4.meta VALUES ('revised', 'true');
INSERT INTO format_4.meta VALUES ('name', '"scout"');
INSERT INTO format_4.meta VALUES ('settings', '{"regex": false, "word": false, "case_sensitive": false, "ignore_accents": false, "loose": false, "stem": null, "fuzzy": 0, "unless": [], "look_in": ["text"], "within": null, "without": null, "depth": 9, "bonus": 1, "strategy": 4, "max_hops": 500, "include": [], "exclude": ["/8$"], "follow": [], "views": false, "repeats": false, "nofollow": false, "strip_query": false, "drop_param": [], "order": "breadth", "offsite_documents": null, "robots": true, "allow_private": false, "search_results": 10, "sitemaps": null, "base": null, "from_warc": null, "from_common_crawl": null, "render": "auto", "wait": 500, "patience": 10, "scroll": 30, "trackers": false, "press": true, "press_limit": 200, "click": null, "wait_for": null, "ocr": "auto", "unpack": false, "timeout": 30, "max_size": 50, "max_memory": 700, "user_agent": "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; Longinus/2.0.0) Chrome/140.0 Safari/537.36", "threads": 1, "per_host": 4, "delay": 0, "retries": 2, "max_pages_per_seed": null, "max_hits_per_seed": null, "insecure": false, "pages_without": false, "by": null, "keep_html": false, "saving_frequency": 50, "proxy": [], "to": []}');
INSERT INTO format_4.meta VALUES ('keywords', '[["zebra", null, false, false]]');
INSERT INTO format_4.meta VALUES ('needs', '[]');
INSERT INTO format_4.meta VALUES ('folders', '[]');
INSERT INTO format_4.meta VALUES ('recipe', 'null');
INSERT INTO format_4.meta VALUES ('files', '{"inputs": []}');
INSERT INTO format_4.meta VALUES ('archive_id', 'null');
INSERT INTO format_4.meta VALUES ('outputs', '{}');
INSERT INTO format_4.meta VALUES ('script_names', '{"callback": null, "filter": null, "priority": null}');
INSERT INTO format_4.meta VALUES ('keeps_to_shares', 'false');
INSERT INTO format_4.meta VALUES ('marks_offsite', 'false');
INSERT INTO format_4.meta VALUES ('most_hits', 'null');
INSERT INTO format_4.meta VALUES ('ranked_by', '"breadth"');
INSERT INTO format_4.meta VALUES ('seconds', '0.44594312899971555');
INSERT INTO format_4.pools VALUES ('127.0.0.85 127.0.0.85/#?(path) new-value', '127.0.0.85', 90, 0);
INSERT INTO format_4.scopes VALUES (1, '127.0.0.85', '/', 0, 0);
INSERT INTO format_4.seeds VALUES (1, 'http://127.0.0.85:18431/0', 'http://127.0.0.85:18431/0', 1, 1, 9, NULL, 1, 1);
INSERT INTO format_4.texts VALUES (1, 'Test
zebra giraffe link link link', NULL, NULL);
INSERT INTO format_4.texts VALUES (2, 'Test
link link link', NULL, NULL);
INSERT INTO format_4.texts VALUES (3, 'Test
zebra giraffe link link link', NULL, NULL);
INSERT INTO format_4.texts VALUES (4, 'Test', NULL, NULL);
INSERT INTO format_4.urls VALUES (1, 'http://127.0.0.85:18431/0', '127.0.0.85', 'read', NULL, NULL, 200, NULL, 'http', 'html', 'Test', 0, 0, NULL, 1, -2147483647, 1, 1, 0, 0, 1, 1798908032.3818862, 1798908032.4269705, NULL, NULL, 0, 'page', NULL, NULL);
INSERT INTO format_4.urls VALUES (2, 'http://127.0.0.85:18431/1', '127.0.0.85', 'read', NULL, NULL, 200, NULL, 'http', 'html', 'Test', 1, 1, 1, 1, 1, 1, 1, 0, 0, 1, 1798908032.4283297, 1798908032.4381924, NULL, NULL, 0, 'page', NULL, NULL);
INSERT INTO format_4.urls VALUES (3, 'http://127.0.0.85:18431/2', '127.0.0.85', 'read', NULL, NULL, 200, NULL, 'http', 'html', 'Test', 1, 1, 1, 1, 1, 1, 1, 0, 0, 1, 1798908032.4284334, 1798908032.4597964, NULL, NULL, 0, 'page', NULL, NULL);
INSERT INTO format_4.urls VALUES (4, 'http://127.0.0.85:18431/3', '127.0.0.85', 'read', NULL, NULL, 200, NULL, 'http', 'html', 'Test', 1, 1, 1, 1, 1, 1, 1, 0, 0, 1, 1798908032.4285123, 1798908032.4662, NULL, NULL, 0, 'page', NULL, NULL);
INSERT INTO format_4.urls VALUES (5, 'http://127.0.0.85:18431/4', '127.0.0.85', 'queued', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, 2, 2, 1, 2, 1, 1, 0, 0, 0, 1798908032.4425635, NULL, NULL, NULL, 0, NULL, NULL, NULL);
INSERT INTO format_4.urls VALUES (6, 'http://127.0.0.85:18431/5', '127.0.0.85', 'queued', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, 2, 2, 1, 2, 1, 1, 0, 0, 0, 1798908032.4427261, NULL, NULL, NULL, 0, NULL, NULL, NULL);
INSERT INTO format_4.urls VALUES (7, 'http://127.0.0.85:18431/6', '127.0.0.85', 'queued', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, 2, 2, 1, 2, 1, 1, 0, 0, 0, 1798908032.4428113, NULL, NULL, NULL, 0, NULL, NULL, NULL);
INSERT INTO format_4.urls VALUES (8, 'http://127.0.0.85:18431/7', '127.0.0.85', 'queued', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, 2, 3, 1, 2, 1, 1, 0, 0, 0, 1798908032.4602535, NULL, NULL, NULL, 0, NULL, NULL, NULL);
INSERT INTO format_4.urls VALUES (9, 'http://127.0.0.85:18431/8', '127.0.0.85', 'excluded', 'filter', NULL, NULL, NULL, NULL, NULL, NULL, 2, 2, 3, 1, 2, 1, 1, 0, 0, 0, 1798908032.460368, NULL, NULL, NULL, 0, 'excluded', 'it matches --exclude /8$', 'without --exclude ''/8$''');
INSERT INTO format_4.urls VALUES (10, 'http://127.0.0.85:18431/9', '127.0.0.85', 'queued', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, 2, 3, 1, 2, 1, 1, 0, 0, 0, 1798908032.4604552, NULL, NULL, NULL, 0, NULL, NULL, NULL);
ALTER TABLE ONLY format_4.anchors
    ADD CONSTRAINT anchors_pkey PRIMARY KEY (url_id);
ALTER TABLE ONLY format_4.arrivals
    ADD CONSTRAINT arrivals_pkey PRIMARY KEY (url_id, scope_id);
ALTER TABLE ONLY format_4.asides
    ADD CONSTRAINT asides_pkey PRIMARY KEY (url_id);
ALTER TABLE ONLY format_4.blocks
    ADD CONSTRAINT blocks_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY format_4.hit_passages
    ADD CONSTRAINT hit_passages_pkey PRIMARY KEY (url_id, keyword, place);
ALTER TABLE ONLY format_4.hits
    ADD CONSTRAINT hits_pkey PRIMARY KEY (url_id, keyword);
ALTER TABLE ONLY format_4.items
    ADD CONSTRAINT items_pkey PRIMARY KEY (number);
ALTER TABLE ONLY format_4.links
    ADD CONSTRAINT links_pkey PRIMARY KEY (url_id);
ALTER TABLE ONLY format_4.loaded
    ADD CONSTRAINT loaded_pkey PRIMARY KEY (url_id, page_id);
ALTER TABLE ONLY format_4.near_misses
    ADD CONSTRAINT near_misses_pkey PRIMARY KEY (url_id, keyword);
ALTER TABLE ONLY format_4.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY format_4.scopes
    ADD CONSTRAINT scopes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY format_4.sections
    ADD CONSTRAINT sections_pkey PRIMARY KEY (url_id);
ALTER TABLE ONLY format_4.seeds
    ADD CONSTRAINT seeds_pkey PRIMARY KEY (id);
ALTER TABLE ONLY format_4.texts
    ADD CONSTRAINT texts_pkey PRIMARY KEY (url_id);
ALTER TABLE ONLY format_4.untold
    ADD CONSTRAINT untold_pkey PRIMARY KEY (id);
ALTER TABLE ONLY format_4.urls
    ADD CONSTRAINT urls_pkey PRIMARY KEY (id);
CREATE INDEX code_by_role ON format_4.code USING hash (role);
CREATE INDEX cookies_by_key ON format_4.cookies USING hash (key);
CREATE INDEX earlier_pages_by_url ON format_4.earlier_pages USING hash (url);
CREATE INDEX earlier_passages_by_url ON format_4.earlier_passages USING hash (url);
CREATE INDEX facts_by_site ON format_4.facts USING hash (site);
CREATE INDEX fragments_by_url ON format_4.fragments USING hash (url);
CREATE INDEX fresh_items ON format_4.items USING btree (number) WHERE (fresh = 1);
CREATE INDEX items_by_id ON format_4.items USING hash (id);
CREATE INDEX lists_by_url ON format_4.lists USING hash (url);
CREATE INDEX loaded_texts_by_url_id ON format_4.loaded_texts USING hash (url_id);
CREATE INDEX members_by_url ON format_4.members USING hash (url);
CREATE INDEX meta_by_key ON format_4.meta USING hash (key);
CREATE INDEX needs_by_url ON format_4.needs USING hash (url);
CREATE INDEX pools_by_name ON format_4.pools USING hash (name);
CREATE INDEX pools_of_host ON format_4.pools USING btree (host);
CREATE INDEX queue ON format_4.urls USING btree (host, rank, id) WHERE ((state = 'queued'::text) AND (held = 0));
CREATE INDEX readings_by_url ON format_4.readings USING hash (url);
CREATE INDEX seeds_by_given ON format_4.seeds USING hash (given);
CREATE INDEX seeds_by_url ON format_4.seeds USING btree (url_id);
CREATE INDEX selectors_by_key ON format_4.selectors USING hash (key);
CREATE INDEX sessions_by_site ON format_4.sessions USING hash (site);
CREATE INDEX twins_by_rest ON format_4.twins USING hash (rest);
CREATE INDEX urls_by_url ON format_4.urls USING hash (url);
CREATE INDEX variants_by_path ON format_4.variants USING hash (path);
CREATE INDEX waiting_members ON format_4.members USING btree (pool, rank) WHERE (waiting = 1);
CREATE INDEX watched_by_url ON format_4.watched USING hash (url);
