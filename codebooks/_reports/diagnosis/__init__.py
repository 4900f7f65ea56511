"""Say why a trained model errs, from its learners' scores and the true labels."""
