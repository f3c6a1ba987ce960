from longinus.visit.ledger import Ledger


def test_a_visit_that_starts_late_learns_that_a_redirect_has_read_its_page():
    recorded = set()
    ledger = Ledger(recorded.__contains__)
    with ledger.claim("new", by_redirect=True) as was_read:
        assert not was_read
        ledger.note_read("new", task_id=1)
    recorded.add("new")
    ledger.forget(1)
    with ledger.claim("new", by_redirect=False) as was_read:
        assert was_read
