"""Very many labels, points and lines look as a few do."""

import numpy as np
import pytest
from plots.drawn import pixels
from scipy.ndimage import gaussian_filter

import rstep as r
from rstep.plots import annotations, cloud, marks


def blurred(ax):
    return gaussian_filter(pixels(ax), (2, 2, 0))


def assert_alike(monkeypatch, module, threshold, add):
    """`add` draws about the same on either side of the threshold, and that is not nothing."""
    empty = blurred(r.plot([0, 9], [0, 9], type="n"))
    pictures = []
    for count in (10**6, 1):
        monkeypatch.setattr(module, threshold, count)
        pictures.append(blurred(add(r.plot([0, 9], [0, 9], type="n"))))
    assert abs(pictures[0] - pictures[1]).sum() < 0.3 * abs(pictures[0] - empty).sum()


@pytest.mark.parametrize("settings", [{"pos": [1, 2, 3, 4], "font": [1, 2]}, {"adj": 0, "srt": 40}])
def test_stamped_labels(monkeypatch, settings):
    names = ["Mazda 4", 1.25, "$a$", None, "two\nlines", "out of view"]
    x = [1, 3, 5, 6, 7, 9.6]
    assert_alike(
        monkeypatch,
        annotations,
        "FEW_TEXTS",
        lambda ax: r.text(x, 4, names, cex=2, col=[1, 2], ax=ax, **settings),
    )


def test_stamped_points(monkeypatch):
    x = [1, 2, np.nan, 4, 5, 9.8]
    assert_alike(
        monkeypatch, cloud, "STAMP_ABOVE", lambda ax: r.points(x, x[::-1], pch=21, cex=3, bg=[2, 3, 0], ax=ax)
    )


def test_joined_arrows(monkeypatch):
    x = np.linspace(0, 8, 35)
    assert_alike(monkeypatch, marks, "LONGEST_PATH", lambda ax: r.arrows(x, x % 2, x + 1, x % 5 + 3, ax=ax))


def test_each_of_20000_labels_is_kept_without_an_artist_of_its_own():
    ax = r.qqnorml(np.arange(20_000.0))
    assert not ax.texts
    assert sum(len(each.places) for each in ax.collections) == len("".join(map(str, range(1, 20_001))))
