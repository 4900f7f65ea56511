"""The factors of x^n - a, whose products generate the constacyclic codes."""

import math
from functools import lru_cache

from codebooks._generators.algebra.cyclic import Polynomial, cyclotomic_cosets, minimal_polynomial


@lru_cache(maxsize=4096)
def constacyclic_factors(order: int, length: int, twist: int, most_degree: int) -> list[Polynomial]:
    """Factor x^length - a, where a has the order `twist`, unless its roots need a larger field."""
    period = length * twist
    if math.gcd(period, order) > 1:
        return []
    cosets = cyclotomic_cosets(period, order)
    if max(map(len, cosets)) > most_degree:
        return []
    leaders = [coset[0] for coset in cosets if (coset[0] - 1) % twist == 0]
    return [minimal_polynomial(period, leader, order) for leader in leaders]
