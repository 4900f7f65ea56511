"""Search for codebooks with one method at a time. `codebooks.design` combines them."""

from codebooks.search._methods import SearchResult, cpsat, hill_climb, tabu

__all__ = ["SearchResult", "cpsat", "hill_climb", "tabu"]

cpsat.__module__ = hill_climb.__module__ = tabu.__module__ = __name__
