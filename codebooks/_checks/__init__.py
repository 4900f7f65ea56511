"""Check a caller's matrices, labels and arguments."""
