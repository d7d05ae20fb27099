import pytest

from support.window import run_scenario


@pytest.mark.window
def test_edits_to_a_wrapped_material_are_followed_through_undo_in_a_real_window():
    run_scenario("material_edits")
