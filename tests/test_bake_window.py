import pytest

from support.window import run_scenario


@pytest.mark.window
def test_bake_fire_is_clicked_cancelled_and_undone_in_a_real_window():
    run_scenario("bake")


@pytest.mark.window
def test_a_volume_is_chosen_baked_round_a_log_and_turned_into_a_card_in_a_real_window():
    run_scenario("volume")
