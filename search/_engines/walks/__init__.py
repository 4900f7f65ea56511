"""The walks of tabu search: one for each kind of move."""
