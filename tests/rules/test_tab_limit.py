"""How many tabs work at once, by how idle they leave the cores."""

import pytest

from longinus.browser.tab_limit import next_limit
from longinus.settings import CORES

FEW = CORES + 1


@pytest.mark.parametrize(
    ("tabs", "idle", "limit"),
    [(FEW, 0.95, 2 * FEW), (3 * FEW, 0.25, 4 * FEW), (FEW + 5, 0.1, FEW + 5), (FEW + 5, 0, FEW + 4), (FEW, 0, FEW)],
    ids=["it-doubles-at-most", "it-fills-the-cores", "nearly-busy", "always-busy", "each-core-keeps-a-tab"],
)
def test_the_limit_follows_the_idle_cores(tabs, idle, limit):
    assert next_limit(tabs, idle) == limit
