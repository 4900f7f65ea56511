"""Choose some of the rows, or some of the columns, of a given codebook."""
