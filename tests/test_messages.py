import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from fire_addon.errors import FireError
from fire_addon.settings.export import ExportSettings
from fire_addon.settings.flames import FlameSettings
from fire_addon.worker.messages import read_in_steps, take_message, write_in_steps, write_message
from fire_addon.worker.requests import BakeFlames

QUICK = FlameSettings(solver="classic", width=32, height=32, frames=4)
ANY_ARRAY = arrays.arrays(
    st.sampled_from(["?", "u1", "<i4", ">f4", "f8", "c8"]), arrays.array_shapes(min_dims=0, min_side=0)
)


@given(st.integers(0, 200), st.binary(max_size=6), st.booleans())
def test_a_damaged_message_is_whole_or_refused(tmp_path, at, damage, cut):
    path = tmp_path / "message"
    write_message(path, {"text": "火", "nested": [{"array": np.arange(6).reshape(2, 3)}]})
    data = path.read_bytes()
    path.write_bytes(data[:at] + damage + (b"" if cut else data[at + len(damage) :]))
    try:
        message = take_message(path)
    except FireError as error:
        assert "damaged" in str(error)
    else:
        assert message["text"] == "火" and message["nested"][0]["array"].tolist() == [[0, 1, 2], [3, 4, 5]]


def test_a_request_arrives_as_it_was_sent(tmp_path):
    export, obstacle = ExportSettings(target="web"), np.ones((2, 3, 3), np.float32)
    write_message(
        tmp_path / "a", BakeFlames(settings=QUICK, folder=tmp_path / "火", export=export, obstacles=[obstacle])
    )
    request = take_message(tmp_path / "a")
    assert (type(request), request.settings, request.export) == (BakeFlames, QUICK, export)
    assert request.folder == tmp_path / "火" and np.array_equal(request.obstacles, [obstacle])


@given(st.lists(ANY_ARRAY, max_size=4), st.integers(1, 40), st.booleans())
def test_arrays_of_any_kind_and_order_arrive_alike_in_lists_of_any_length(tmp_path, some, copies, transposed):
    sent = [array.T if transposed else array for array in some] * copies
    write_message(tmp_path / "a", {"first": sent, "second": [{"array": array} for array in sent[::-1]]})
    message = take_message(tmp_path / "a")
    for found in message["first"], [item["array"] for item in message["second"][::-1]]:
        assert [(a.dtype, a.shape, a.tobytes()) for a in found] == [(a.dtype, a.shape, a.tobytes()) for a in sent]
        assert all(array.flags.writeable and array.flags.aligned for array in found)


def test_no_step_moves_more_than_a_few_bodies_or_megabytes(tmp_path):
    columns = np.arange(3_000_000, dtype=np.float32).reshape(3, -1)
    message = {"bodies": [{"name": "body", "array": np.ones(3)}] * 1000, "rows": columns, "turned": columns.T}
    with (tmp_path / "a").open("wb") as file:
        places = [0, *(file.tell() for _ in write_in_steps(file, message)), file.tell()]
    data = (tmp_path / "a").read_bytes()
    assert np.diff(places).max() <= 4 << 20
    assert max(data.count(b'"body"', *span) for span in itertools.pairwise(places)) <= 50
    assert len(list(read_in_steps(tmp_path / "a"))) >= len(places) - 2
    found = take_message(tmp_path / "a")
    assert np.array_equal(found["rows"], columns) and np.array_equal(found["turned"], columns.T)
