"""The manual quotes real code, and its links lead somewhere. It needs no build."""

import functools
import re
import unittest

from pages import PAGES, ROOT, blocks, prose

# For each language: its sources, and what starts a comment.
LANGUAGES = {
    "cpp": (("*.cpp", "*.hpp"), "//"),
    "c": (("*.c", "*.h"), "//"),
    "fortran": (("*.f90", "*.F90"), "!"),
    "cmake": (("CMakeLists.txt", "*.cmake"), "#"),
    "python": (("*.py",), "#"),
    "toml": (("*.toml",), "#"),
}
NOT_CODE = {"", "sh", "console"}


def tokens(text, language):
    """The code without its comments, with one space around each word and sign."""
    code = re.sub(LANGUAGES[language][1] + ".*", "", text)
    return "".join(f" {token} " for token in re.findall(r"\w+|\S", code))


@functools.cache
def sources(language):
    return [
        tokens(path.read_text(), language)
        for folder in ("apps", "config", "src", "tests")
        for pattern in LANGUAGES[language][0]
        for path in (ROOT / folder).rglob(pattern)
    ]


def is_quoted(text, language, files):
    """Whether one file has every paragraph of the text, in order."""
    paragraphs = [re.escape(tokens(paragraph, language)) for paragraph in re.split(r"\n\s*\n", text)]
    return any(re.search(".*?".join(paragraphs), file) for file in files)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Each link to a file of the project, as a path and an anchor."""
    text = re.sub(r"`[^`]*`", "", prose(page))
    for target in re.findall(r'(?:\]\(|src=")([^)"]*)', text):
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


class Pages(unittest.TestCase):
    def test_every_block_of_code_is_quoted_from_a_source(self):
        for place, language, text in (block for page in PAGES for block in blocks(page)):
            with self.subTest(place):
                self.assertIn(language, {*LANGUAGES, *NOT_CODE})
                if language in LANGUAGES:
                    self.assertTrue(is_quoted(text, language, sources(language)), f"no source has:\n{text}")

    def test_a_quotation_may_differ_only_in_comments_spacing_and_gaps(self):
        files = [tokens("a = multi_rotate(x, 1);\ncheck(a);\nb = 2;\n// c = 3;\n", "cpp")]
        self.assertTrue(is_quoted("a = multi_rotate(x,\n  1);  // why\n\nb = 2;\n", "cpp", files))
        for text in ("rotate(x, 1);", "b = 3;", "c = 3;", "b = 2;\n\ncheck(a);", "(x, 1);\nb = 2;"):
            self.assertFalse(is_quoted(text, "cpp", files), text)

    def test_every_link_leads_to_a_file_and_a_heading(self):
        for page in PAGES:
            for path, anchor in links(page):
                with self.subTest(page=page.name, link=f"{path.name}#{anchor}"):
                    self.assertTrue(path.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(path))

    def test_the_readme_links_every_guide_and_the_reference_its_own_pages(self):
        for index, folder in (("README.md", "docs"), ("docs/reference.md", "docs/reference")):
            linked = {path for path, _ in links(ROOT / index)}
            self.assertEqual(set((ROOT / folder).glob("*.md")) - linked, set())

    def test_the_planner_page_lists_every_rule_and_set(self):
        code = "".join((ROOT / f"src/compiler/rewrite/rules.{kind}").read_text() for kind in ("hpp", "cpp"))
        rows = re.findall(r"^\| (`.*?) \|", prose(ROOT / "docs/planner.md"), re.MULTILINE)
        self.assertEqual(
            set(re.findall(r"`(\w+)`", " ".join(rows))), set(re.findall(r'(?:X\(|")(\w+_\w+)[",]', code))
        )
