"""The labels of a codebook that is given as a data frame."""

from typing import Any

from codebooks._checks.labels import listed
from codebooks._checks.validation import check_labels
from codebooks._types import Labels

# What pandas calls the labels of a saved file, if it is not told that they are the index.
_LABEL_HEADINGS = ("Unnamed: 0", "class")


def is_frame(matrix: Any) -> bool:
    return hasattr(matrix, "columns") and hasattr(matrix, "index")


def index_labels(frame: Any) -> Labels | None:
    """Return the frame's index, or None if that only numbers the rows."""
    for heading, values in frame.items():
        if heading in _LABEL_HEADINGS or (len(values) and isinstance(values.iloc[0], str)):
            raise TypeError(
                f"the frame's column {heading!r} does not hold entries: if it names the classes, "
                f"pass frame.set_index({heading!r}). codebooks.load reads a file as it is"
            )
    index = frame.index
    if index.is_unique:
        labels = check_labels(index.tolist())
        return None if labels == tuple(range(len(labels))) else labels
    # Joining numbered frames repeats their numbers.
    if index.dtype.kind in "iu":
        return None
    raise ValueError(
        f"the frame's index repeats {listed(index[index.duplicated()].unique())}: name each class "
        "once, or pass frame.to_numpy() to number the rows"
    )


def check_same_order(frame: Any, labels: Labels) -> None:
    """Refuse to give a frame's own labels to other rows than those that carry them."""
    index = tuple(frame.index.tolist())
    if index not in (labels, tuple(range(len(index)))) and set(index) == set(labels):
        raise ValueError(
            "classes has the labels of the frame's index in another order: pass "
            "frame.loc[classes] to reorder the rows, or frame.to_numpy() to rename them"
        )
