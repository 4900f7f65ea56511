from html.parser import HTMLParser

import numpy as np

from codebooks import Codebook


class Page(HTMLParser):
    def __init__(self, book):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(book._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, text):
        self.texts.append(text)


def test_labels_stay_text():
    page = Page(Codebook([[1, 0], [-1, 1]], ["<script>alert(1)</script>", "a &amp; b"]))
    assert "script" not in page.tags
    assert page.texts[1:] == [
        *("<script>alert(1)</script>", "+", "\N{MIDDLE DOT}"),
        *("a &amp; b", "\N{MINUS SIGN}", "+"),
    ]


def test_q_ary_entries_are_shown_as_numbers():
    assert Page(Codebook([[0, 2], [1, 0]])).texts[1:] == ["0", "0", "2", "1", "1", "0"]


def test_a_large_codebook_is_cut_and_says_so():
    matrix = np.random.default_rng(0).integers(0, 2, (5000, 500))
    html = Codebook(matrix, [f"{row}" + "x" * 1000 for row in range(5000)])._repr_html_()
    assert len(html) < 150_000
    assert "5,000 classes" in html
    assert "first 32 &times; 64" in html
