"""The codes that the strategies start from."""
