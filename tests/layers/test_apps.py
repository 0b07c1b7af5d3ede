"""The mini-apps and their driver use only the public interface, so that people can copy them."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
APPS = ROOT / "apps"
INCLUDE = re.compile(r'^\s*#\s*include\s*(["<])([^">]+)[">]', re.MULTILINE)

# The command and the benchmark may use the library's internals.
COPYABLE = [
    folder for folder in APPS.iterdir() if folder.is_dir() and folder.name not in ("selvage", "bench")
]


def faults(file, text):
    found = re.findall(r"\bdetail\b|\bselvage_internal\b", text)
    for bracket, name in INCLUDE.findall(text):
        places = [(folder / name).resolve() for folder in (file.parent, APPS, APPS / "common")]
        is_copied = any(place.is_file() and place.parent in COPYABLE for place in places)
        if (ROOT / "src" / name).is_file() or (bracket == '"' and not is_copied):
            found.append(name)
    return found


class Apps(unittest.TestCase):
    def test_they_use_no_internal_header_name_or_target(self):
        files = [APPS / "CMakeLists.txt", *(file for folder in COPYABLE for file in folder.glob("*.*"))]
        self.assertIn(APPS / "driver/run.cpp", files)
        found = {file: faults(file, file.read_text(encoding="utf-8")) for file in files}
        self.assertEqual({file: names for file, names in found.items() if names}, {})

    def test_each_kind_of_fault_is_seen(self):
        for text in (
            '#include "base/text.hpp"',
            "#include <base/text.hpp>",
            '#include "../../src/base/text.hpp"',
            '#include "selvage/job.hpp"',
            "sv::detail::fail();",
            "using namespace detail;",
            "target_link_libraries(app selvage_internal)",
        ):
            with self.subTest(text):
                self.assertTrue(faults(APPS / "heat/main.cpp", text))
