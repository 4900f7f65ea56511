"""Searches for binary linear codes, on matrices whose rows are integers."""
