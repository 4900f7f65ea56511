"""A decoder as one matrix, where it is one."""

import numpy as np

from codebooks._learning.base import Decoder
from codebooks._types import Array


def affine_form(decoder: Decoder) -> tuple[Array, Array] | None:
    """Return slopes and offsets such that the logits are ``margins @ slopes + offsets``; or None.

    A learned decoder has this form, and so have a few of the losses.
    """
    length = decoder.codebook.length
    offsets = decoder.logits(np.zeros((1, length)), scale="margin")[0]
    slopes = decoder.logits(np.eye(length), scale="margin") - offsets
    # Every other decoder bends somewhere between these sizes of score.
    margins = (
        np.random.default_rng(0).normal(size=(32, length)) * np.geomspace(0.1, 100, 32)[:, None]
    )
    misfit = decoder.logits(margins, scale="margin") - (margins @ slopes + offsets)
    scale = np.abs(margins) @ (np.abs(slopes) + np.abs(offsets))
    return (slopes, offsets) if (np.abs(misfit) <= 1e-9 * scale).all() else None
