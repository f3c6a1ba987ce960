-- The one public part of a save. Columns may be added at its end, and none may change.
CREATE VIEW pages AS
SELECT
    u.id,
    u.parent_id,
    u.url,
    s.tag,
    u.depth,
    t.html AS content,
    t.text AS plaintext,
    datetime(u.found_at, 'unixepoch') AS queued,
    CASE WHEN u.state IN ('read', 'partial', 'redirect') THEN datetime(u.ended_at, 'unixepoch') END AS fetched,
    CASE WHEN u.state IN ('unread', 'missing') THEN datetime(coalesce(u.ended_at, u.found_at), 'unixepoch') END AS failed,
    CASE
        WHEN u.state = 'missing' THEN 'missing' || coalesce(': ' || u.http_status, '')
        WHEN u.state IN ('partial', 'unread') THEN u.reason || coalesce(': ' || u.detail, '')
    END AS error
FROM urls u
LEFT JOIN seeds s ON s.id = u.seed_id
LEFT JOIN texts t ON t.url_id = u.id
WHERE u.state != 'excluded';
