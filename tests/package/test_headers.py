"""Every installed header compiles alone, without a warning."""

import os
import shutil
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import ROOT, Case, attempt, pkg_config

PREFIX = Path(os.environ["PREFIX"])
STRICT = ["-fsyntax-only", "-Wall", "-Wextra", "-Wshadow", "-Wpedantic", "-Werror"]


@unittest.skipUnless(shutil.which("pkg-config"), "there is no pkg-config")
class Headers(Case):
    def test_each_compiles_alone(self):
        names = [file.relative_to(ROOT / "include").as_posix() for file in (ROOT / "include").rglob("*.h*")]
        self.assertIn("selvage/selvage.hpp", names)
        names.append("selvage/config.h")
        flags = STRICT + pkg_config(PREFIX, "--cflags")
        cxx = [os.environ["CXX"], *pkg_config(PREFIX, "--variable=cxxflags"), "-xc++"]
        c = [os.environ["CC"], "-std=c99", "-xc"]
        trials = [(cxx, name) for name in names] + [(c, name) for name in names if name.endswith(".h")]
        source = self.folder / "source"
        source.write_text("int main(void) { return 0; }\n")

        def compile_alone(compiler, name):
            return attempt(*compiler, *flags, "-include", name, source, cwd=self.folder)

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            for (_, name), done in zip(
                trials, pool.map(compile_alone, *zip(*trials, strict=True)), strict=True
            ):
                with self.subTest(name):
                    self.assertEqual(done.returncode, 0, done.stdout)
