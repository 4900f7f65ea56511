"""Orbit search for linear codes, over any small field."""
