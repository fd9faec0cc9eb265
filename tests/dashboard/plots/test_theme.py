import numpy as np
import pytest

from dashboard.plots.theme import shades


def luminance(colour):
    """As WCAG 2 defines it."""
    channels = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


@pytest.mark.parametrize("depth", [*np.linspace(-0.2, 1.2, 29), np.nan])
def test_a_cells_text_can_be_read_whatever_lies_behind_the_cell(depth):
    (fill,), (ink,) = shades(np.array([depth]))
    darker, lighter = sorted(map(luminance, (fill, ink)))
    assert len(fill) == len("#rrggbb")
    assert (lighter + 0.05) / (darker + 0.05) >= 4


def test_deeper_cells_are_darker():
    assert np.all(np.diff([luminance(fill) for fill in shades(np.linspace(0, 1, 11))[0]]) < 0)
