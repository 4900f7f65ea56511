"""Compiling kernels, threads, progress, and writing a file whole."""
