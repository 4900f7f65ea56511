"""Bring the estimators that earlier releases pickled up to date."""

from collections.abc import Iterator
from typing import Any

from codebooks._learning.decoder import LearnedDecoder


class Column:
    """What the releases before 0.2 stored in place of a plain tuple."""

    def __iter__(self) -> Iterator[Any]:
        return (vars(self)[name] for name in ("learner", "sides", "training_rows"))


class FirstDecoder:
    """The first release's learned decoder."""

    coefficients: Any
    intercepts: Any


def upgraded_classifier(state: dict[str, Any]) -> dict[str, Any]:
    """Gather what the releases before 0.2 kept for decoding into the fields of a `DecoderMaker`."""
    if "_class_totals" not in state:
        return state
    state = _with_public_decoder(state)
    book = state["codebook_"]
    maker = {
        "book": book,
        "has_margins": state["_response"] == "decision_function" and book.kind != "q-ary",
        "class_totals": state.pop("_class_totals"),
        "expected_votes": state.pop("_expected_votes"),
        "overfits": state["choices_"]["base_overfits"],
    }
    return state | {"_maker": maker}


def _with_public_decoder(state: dict[str, Any]) -> dict[str, Any]:
    """The first release kept its decoder private, and recorded no choices."""
    state = dict(state)
    if (decoder := state.pop("_decoder", None)) is None:
        return state
    if is_learned := isinstance(decoder, FirstDecoder):
        book, slopes, offsets = state["codebook_"], decoder.coefficients, decoder.intercepts
        if book.kind != "q-ary" and state["_response"] != "decision_function":
            # It read a probability p, which `column_scores` gives as 2p - 1.
            slopes, offsets = slopes / 2, offsets + slopes.sum(axis=0) / 2
        link: Any = "log-odds" if book.kind == "q-ary" else "margin"
        decoder = LearnedDecoder(book, link, slopes, offsets)
    choices = dict.fromkeys(["codebook", "distance_floor", "base_overfits"])
    name = "learned" if is_learned else decoder.name
    return state | {"decoder_": decoder, "choices_": choices | {"decoder": name}}
