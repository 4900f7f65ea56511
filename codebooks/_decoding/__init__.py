"""From the learners' scores to classes."""
