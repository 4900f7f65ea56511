"""Constant-weight codes with a symmetry group, and the search for a large one."""
