"""Audits of a codebook, and diagnoses and guarantees of a trained model."""
