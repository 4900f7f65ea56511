"""What commands read besides codebooks: labels, scores, and which classes are alike."""
