"""Distances between bit-packed rows, and between columns."""
