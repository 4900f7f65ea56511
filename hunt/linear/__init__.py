"""The searches for linear and additive codes, over every field."""
