"""Render the manual, and a reference from the docstrings: `make docs`."""

from pathlib import Path

import codebooks

project, release = "codebooks", codebooks.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "numpydoc"]
include_patterns = ["*.md", "docs/*.md", "hunt/README.md"]
root_doc = "README"
myst_heading_anchors = 3
default_role = "literal"
autodoc_typehints = "none"
numpydoc_show_class_members = False
html_theme_options = {"page_width": "1100px"}

DOCSTRINGS = """
## Every name

```{eval-rst}
.. automodule:: codebooks
   :members:
   :inherited-members: BaseEstimator, ClassifierMixin, BaseException, tuple

.. automodule:: codebooks.search
   :members:
```
"""


def add_directives(app, page, source):
    """The pages stay plain Markdown, so that they also read well unrendered."""
    if page == "docs/reference":
        source[0] += DOCSTRINGS
    if page == root_doc:
        pages = sorted(path.stem for path in Path(app.confdir).glob("*.md"))
        names = [*(f"docs/{name}" for name in pages), "CHANGELOG", "CONTRIBUTING", "hunt/README"]
        source[0] += "\n```{toctree}\n:hidden:\n\n" + "\n".join(names) + "\n```\n"


def skip_request_setters(app, kind, name, member, skip, options):
    """scikit-learn writes these, and documents them itself."""
    return True if name.endswith("_request") else None


def setup(app):
    app.connect("source-read", add_directives)
    app.connect("autodoc-skip-member", skip_request_setters)
