"""A strategy for each kind of request. `_driver.py` has the table."""
