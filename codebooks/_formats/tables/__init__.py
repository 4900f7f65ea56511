"""Tables of text: from cells, to rows, to the one layout that accounts for every column."""
