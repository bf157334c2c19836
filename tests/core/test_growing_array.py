import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pathlens.core.growing_array import GrowingArray, constant, is_constant


@given(st.lists(st.tuples(st.integers(-1, 1), st.integers(0, 3), st.booleans()), max_size=6))
def test_constant_and_plain_parts_come_back_as_they_were_added(parts):
    array = GrowingArray(np.int8)
    for value, count, is_plain in parts:
        array.add(np.full(count, value) if is_plain else constant(value, count))
    taken = array.take()
    assert taken.dtype == np.int8
    assert taken.tolist() == [value for value, count, _ in parts for _ in range(count)]
    assert not len(array.take())


def test_rows_of_one_value_take_no_memory():
    array = GrowingArray(np.int32)
    for _ in range(3):
        array.add(constant(-1, 10**12))
    assert is_constant(taken := array.take()) and len(taken) == 3 * 10**12
