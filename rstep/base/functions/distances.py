"""Distances between the rows of a matrix."""

import numpy as np

from rstep.arguments import choose, warn_unused
from rstep.base.calling import builtin
from rstep.base.functions.common import number_grid
from rstep.base.printing import cell_texts
from rstep.base.values import (
    Value,
    Vector,
    check_size,
    doubles,
    integers,
    label_texts,
    new_array,
    objects,
    texts,
)
from rstep.display.tables import matrix_text
from rstep.errors import DataError

# R's names, and SciPy's.
METRICS = {
    "euclidean": "euclidean",
    "maximum": "chebyshev",
    "manhattan": "cityblock",
    "minkowski": "minkowski",
}


def _labels(x: Value) -> np.ndarray:
    return (
        x.attrs["Labels"].cells
        if "Labels" in x.attrs
        else label_texts(np.arange(1, int(x.attrs["Size"]) + 1))
    )


def distance_matrix(x: Value) -> Vector:
    from scipy.spatial.distance import squareform

    return new_array(squareform(x.cells, checks=False), "double", (_labels(x), _labels(x)))


def _triangle_text(x: Value) -> str:
    if not len(x):
        return "dist(0)"
    labels = _labels(x).tolist()
    cells = np.full((len(labels), len(labels)), "", dtype=object)
    cells[np.triu_indices(len(labels), 1)] = objects(cell_texts(x))
    return matrix_text(labels[1:], labels[:-1], cells[:-1, 1:].tolist())


@builtin("dist")
def dist(x: Value, method: str = "euclidean", p: float = 2) -> Vector:
    from scipy.spatial.distance import pdist

    method = choose("method", method, list(METRICS))
    if method != "minkowski":
        warn_unused('without method="minkowski"', p=p != 2)
    cells, (labels, _) = number_grid(x)
    if np.isnan(cells).any():
        raise DataError("dist() has missing values; leave their rows out with na.omit()")
    check_size(len(cells) ** 2 / 2)
    attrs = {
        "Size": integers(len(cells)),
        "method": texts(method),
        "class": ("dist",),
        "printer": _triangle_text,
    }
    if labels is not None:
        attrs["Labels"] = texts(label_texts(labels))
    return doubles(pdist(cells, METRICS[method], **({"p": p} if method == "minkowski" else {})), attrs)
