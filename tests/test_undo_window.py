import pytest

from support.window import run_scenario


@pytest.mark.window
def test_undo_and_redo_in_any_order_lose_nothing_while_the_timers_run():
    run_scenario("undo_orders")
