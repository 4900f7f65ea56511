"""Random groups. A recipe names a group by its seed, so the draws must never change."""
