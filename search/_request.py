"""What a caller asks for. A request that cannot hold is refused, with the nearest that can."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from codebooks._bounds.rows import check_weight
from codebooks._checks.validation import (
    check_alphabet,
    check_count,
    check_size,
    column_support,
    resolve_classes,
)
from codebooks._codebook.codebook import Codebook
from codebooks._codebook.space import Space
from codebooks._types import Classes, Labels

_WEIGHTS_TRIED = 64


@dataclass(frozen=True)
class Likeness:
    """Which classes are alike, as given in the argument that `source` names.

    Without a floor on the row distance, the codebook keeps this `share` of the best one known.
    """

    source: str
    data: Any
    share: float = 0.5

    @classmethod
    def among(cls, **arguments: Any) -> Self | None:
        given = [name for name, value in arguments.items() if value is not None]
        if len(given) > 1:
            raise ValueError(f"give only one of {' and '.join(given)}")
        return cls(given[0], arguments[given[0]]) if given else None


@dataclass(frozen=True)
class Request:
    """The distances are floors. `base` is a codebook to extend, whose entries all stay."""

    space: Space
    length: int | None = None
    distance: int | None = None
    column_distance: int = 1
    labels: Labels | None = None
    likeness: Likeness | None = None
    base: Codebook | None = None
    method: str = "design"

    @classmethod
    def checked(
        cls,
        classes: Classes,
        length: int | None = None,
        *,
        distance: int | None = None,
        column_distance: int | None = None,
        alphabet: int = 2,
        density: float = 1.0,
        weight: int | None = None,
        balanced: bool = False,
        likeness: Likeness | None = None,
    ) -> Self:
        """Take the arguments of `design`."""
        n_classes, labels = resolve_classes(classes)
        alphabet = check_alphabet(alphabet)
        support = column_support(n_classes, density, alphabet)
        weight = None if weight is None else check_weight(weight, alphabet, density)
        if not isinstance(balanced, bool | np.bool_):
            raise TypeError(f"balanced must be True or False, not {balanced!r}")
        space = Space(n_classes, alphabet, support, weight, bool(balanced))
        if distance is not None:
            distance = check_count("distance", distance)
        if column_distance is not None:
            column_distance = check_count("column_distance", column_distance, 0)
        request = cls(space, None, distance, column_distance or 1, labels, likeness)
        if length is not None:
            return request.with_length(length)
        _refuse_without_lengths(space)
        return request

    def with_length(self, length: int) -> Self:
        """Fix the length, unless the bounds then exclude the request."""
        space, distance = self.space, self.distance or 1
        length = _checked_length(space, length)
        size = f"{space.n_classes:,} classes and {length:,} columns{constraints_text(space, 'at')}"
        if distance > (most := space.row_bound(length)).value:
            others = "".join(f", or try {w}" for w in _other_weight(space, length, distance))
            raise ValueError(
                f"distance={distance} is impossible with {size}: the most is {most}. "
                f"Leave out the length to get the shortest codebook that reaches it{others}"
            )
        if self.column_distance > (most := space.column_bound(length)).value:
            raise ValueError(
                f"column_distance={self.column_distance} is impossible with {size}: "
                f"the most is {most}"
            )
        return replace(self, length=length)


def constraints_text(space: Space, word: str) -> str:
    """Return, for a message, such as " with weight=4"; or nothing if there is no constraint."""
    given = " and ".join(f"{name}={value}" for name, value in space.constraints.items())
    return f" {word} {given}" if given else ""


def _checked_length(space: Space, length: object) -> int:
    count, k = check_count("length", length), space.n_classes
    if not space.constraints or space.allows(count):
        return space.check_length(count)
    check_size(k, count)
    is_short = count < space.fewest_columns
    if space.weight and count <= space.weight:
        reason = "a row needs more columns than ones"
    elif space.weight and replace(space, balanced=False).allows(count):
        reason = "even columns need half of all the entries to be ones"
    elif is_short:
        reason = "there are too few different codewords, or their columns would repeat"
    else:
        reason = "there are too few different columns"
    nearest = space.fewest_columns if is_short else space.most_columns
    others = [f"length={nearest}"] * _has_lengths(space) + _other_weight(space, count, 1)
    if not others:
        _refuse_without_lengths(space)
    raise ValueError(
        f"length={count} is impossible for {k:,} classes{constraints_text(space, 'with')}: "
        f"{reason}. Ask for {' or '.join(others)}"
    )


def _refuse_without_lengths(space: Space) -> None:
    if space.weight is None or _has_lengths(space):
        return
    others = (replace(space, weight=other) for other in _by_nearness(space.weight, 2**20))
    advice = next((f"Try weight={s.weight}" for s in others if _has_lengths(s)), "")
    raise ValueError(
        f"no length gives {space.n_classes:,} classes different rows and different columns"
        f"{constraints_text(space, 'with')}. {advice or 'Leave out the weight'}"
    )


def _has_lengths(space: Space) -> bool:
    return space.fewest_columns <= space.most_columns


def _other_weight(space: Space, length: int, distance: int) -> list[str]:
    """Name the nearest weight that the bounds allow at this length, if there is one."""
    for weight in _by_nearness(space.weight, length) if space.weight else ():
        other = replace(space, weight=weight)
        if other.allows(length) and other.row_bound(length).value >= distance:
            return [f"weight={weight}"]
    return []


def _by_nearness(weight: int, length: int) -> list[int]:
    """List other weights, the nearest first, and last the one with the most words."""
    nearest = min(weight, length - 1)
    near = range(max(1, nearest - _WEIGHTS_TRIED), min(length, nearest + _WEIGHTS_TRIED))
    return [*sorted(set(near) - {weight}, key=lambda w: (abs(w - weight), w)), max(1, length // 2)]
