from longinus.visit.shared import LocalClaims


def test_a_visit_that_starts_late_learns_that_a_redirect_has_read_its_page():
    recorded = set()
    claims = LocalClaims(recorded.__contains__, lambda _: {})
    with claims.claim("new", by_redirect=True) as was_read:
        assert not was_read
        claims.note_read("new", task_id=1)
    recorded.add("new")
    claims.forget(1)
    with claims.claim("new", by_redirect=False) as was_read:
        assert was_read
