"""pandas results that `rstep.r` shows in the shapes that R's glmnet and pls give them."""

import numpy as np
import pandas as pd

from rstep.base.convert import index_labels
from rstep.base.factors import level_label
from rstep.base.sparse import as_sparse
from rstep.base.values import Value, Vector, doubles, label_texts, new_array, objects, shaped, with_attrs
from rstep.display.numbers import format_numbers, rounded
from rstep.display.tables import aligned, matrix_text

SMALL_LOADING = 0.1


def matrix_value(table: pd.DataFrame) -> Vector:
    """Whatever is not a float is a class, which R gives as text."""
    labels = [index_labels(each) for each in table.axes]
    if all(dtype.kind == "f" for dtype in table.dtypes):
        return new_array(table.to_numpy(float), "double", labels)
    texts = table.map(lambda cell: None if pd.isna(cell) else level_label(cell))
    return new_array(texts.to_numpy(object, na_value=None), "character", labels)


class Column(pd.Series):
    """In R, a matrix of one column."""

    def r_value(self) -> Vector:
        return matrix_value(self.to_frame())


class Columns(pd.DataFrame):
    def r_value(self) -> Vector:
        return matrix_value(self)


class SparseColumn(pd.Series):
    def r_value(self) -> Vector:
        return as_sparse(matrix_value(self.to_frame()))


class SparseColumns(pd.DataFrame):
    def r_value(self) -> Vector:
        return as_sparse(matrix_value(self))


def _layers(table: pd.DataFrame, response: str) -> Vector:
    labels = [index_labels(table.index), [response], list(table.columns)]
    return new_array(table.to_numpy(float)[:, np.newaxis], "double", labels)


class Layer(pd.Series):
    """In R, an array of rows × one response × one model. `attrs` has the response's name."""

    def r_value(self) -> Vector:
        return _layers(self.to_frame(), self.attrs["response"])


class Layers(pd.DataFrame):
    def r_value(self) -> Vector:
        return _layers(self, self.attrs["response"])


def one_or_several(
    table: pd.DataFrame, one: type[pd.Series], several: type[pd.DataFrame]
) -> pd.Series | pd.DataFrame:
    """A path read at one step gives a Series, as a single fit does."""
    return one(table.iloc[:, 0]) if table.shape[1] == 1 else several(table)


def by_response(table: pd.DataFrame, response: str) -> pd.Series | pd.DataFrame:
    result = one_or_several(table, Layer, Layers)
    result.attrs["response"] = response
    return result


class Scores(pd.DataFrame):
    """`attrs` has the variance that each component explains."""

    def r_value(self) -> Vector:
        shares = self.attrs["explvar"]
        explained = doubles(np.array(list(shares.values())), {"names": objects(shares)})
        return with_attrs(matrix_value(self), {"class": ("scores",), "explvar": explained})


class Loadings(pd.DataFrame):
    def r_value(self) -> Vector:
        return with_attrs(matrix_value(self), {"class": ("loadings",), "printer": _loadings_text})


def _loadings_text(matrix: Value) -> str:
    """R leaves small loadings blank, and adds their sums of squares."""
    cells = shaped(matrix)
    rows, columns = (label_texts(each).tolist() for each in matrix.attrs["dimnames"])
    texts = np.reshape(aligned(format_numbers(rounded(cells.ravel().tolist(), 3))), cells.shape)
    texts[np.abs(cells) < SMALL_LOADING] = " " * len(texts.flat[0])
    squares = np.sum(cells**2, axis=0)
    shares = {"SS loadings": squares, "Proportion Var": squares / len(cells)}
    if len(squares) > 1:
        shares["Cumulative Var"] = np.cumsum(squares) / len(cells)
    sums = [format_numbers(rounded(each, 3)) for each in np.transpose(list(shares.values())).tolist()]
    body = matrix_text(rows, columns, texts.T.tolist(), left=range(len(columns)))
    return f"\nLoadings:\n{body}\n\n{matrix_text(list(shares), columns, sums)}"
