from robustness.generators.swaps import apply_swaps


def test_a_swap_keeps_the_capitals_and_every_other_byte():
    text = "Big  dogs,\r\nBIG @CAPS1 big. A"
    swaps = {(23, 26): "vast", (0, 3): "large", (12, 15): "huge", (28, 29): "one"}
    assert apply_swaps(text, swaps) == "Large  dogs,\r\nHUGE @CAPS1 vast. One"


def test_no_swaps_change_nothing():
    assert apply_swaps(" as it was ", {}) == " as it was "
