"""The docs' Python blocks run as they stand."""

import re

import pytest
from support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
#: A block runs if a comment before it says so. The words in it name the libraries that it needs.
BLOCK = re.compile(r"<!-- runs(.*?)-->\n```python\n(.*?)```", re.DOTALL)


def blocks():
    for page in PAGES:
        for number, (needs, source) in enumerate(BLOCK.findall(page.read_text(encoding="utf-8")), 1):
            marks = [pytest.mark.engine(*needs.split())] if needs.strip() else []
            yield pytest.param(source, marks=marks, id=f"{page.stem}-{number}")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("source", list(blocks()))
def test_block(script, classes, ray_environment, source):
    script(source, env={"CLASSPATH": str(classes), **ray_environment})


def test_every_python_block_is_run():
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        # test_tutorial.py runs the tutorial's, which depend on each other.
        assert page.stem == "tutorial" or text.count("```python") == len(BLOCK.findall(text)), page.name


def test_the_reference_is_up_to_date(script):
    script.python(ROOT / "docs" / "make_reference.py", "reference.md")
    made, kept = (folder / "reference.md" for folder in (script.folder, ROOT / "docs"))
    assert made.read_text(encoding="utf-8") == kept.read_text(encoding="utf-8"), "run docs/make_reference.py"


def test_links_lead_somewhere():
    for page in PAGES:
        prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
        for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#(.*?))?\)", prose):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name} links to {target}"
            assert not anchor or anchor in anchors(path), f"{page.name} links to {target}#{anchor}"


@pytest.mark.parametrize(
    "message", ["cannot pickle '_jpype._JField' object", "Memo value not found at index 3"]
)
def test_the_errors_that_bring_people_here_can_be_searched_for(message):
    assert message in (ROOT / "docs" / "errors.md").read_text(encoding="utf-8")
