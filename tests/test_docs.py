"""Run the code in the manual and in the docstrings."""

import ast
import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import pytest

import codebooks as cb

ROOT = Path(__file__).parents[1]
PAGES = [page for folder in (".", "docs", "hunt") for page in sorted((ROOT / folder).glob("*.md"))]


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if python_blocks(page)], ids=lambda page: page.name
)
def test_pages_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in python_blocks(page):
        exec(compile(block, page.name, "exec"), names)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, name, anchor))
    assert broken == []


def test_the_commands_in_the_manual_exist():
    for page in PAGES:
        for script in re.findall(r"\b(?:benchmarks|examples)/\w+\.py", page.read_text()):
            assert (ROOT / script).exists(), (page.name, script)


def test_every_public_name_is_in_the_reference():
    reference = (ROOT / "docs" / "reference.md").read_text()
    assert [name for name in cb.__all__ if not re.search(rf"`{name}\b", reference)] == []


def docstring_examples(module):
    # doctest's own finder passes over public objects, whose module is the package.
    for node in ast.walk(ast.parse(Path(module.__file__).read_text())):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            name = f"{module.__name__}.{getattr(node, 'name', '')}"
            text = ast.get_docstring(node) or ""
            yield doctest.DocTestParser().get_doctest(text, vars(module), name, module.__file__, 0)


def test_docstrings():
    # pytest's own doctest collector would import search/ as a top-level package.
    packages = [cb, cb.search]
    names = {m.name for p in packages for m in pkgutil.walk_packages(p.__path__, f"{p.__name__}.")}
    modules = [importlib.import_module(name) for name in sorted(names) if "__main__" not in name]
    runner = doctest.DocTestRunner()
    for module in [cb, *modules]:
        for examples in docstring_examples(module):
            runner.run(examples)
    assert runner.failures == 0
    assert runner.tries > 40
