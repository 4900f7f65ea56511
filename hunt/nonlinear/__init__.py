"""The searches for short nonlinear codes, over every alphabet."""
