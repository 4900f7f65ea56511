"""Proven upper bounds on distances."""
