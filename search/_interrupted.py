"""What Ctrl-C raises in a search."""

from codebooks._codebook.codebook import Codebook


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a search; ``codebook`` is the best trainable one that it had found."""

    __module__ = "codebooks"

    def __init__(self, codebook: Codebook) -> None:
        super().__init__(codebook)
        self.codebook = codebook
