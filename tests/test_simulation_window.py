import pytest

from support.window import run_scenario


@pytest.mark.window
def test_flames_are_simulated_cancelled_resumed_and_freed_by_clicking():
    run_scenario("simulation", timeout=900)
