"""Every installed header compiles alone, without a warning. A functor that narrows its cells gets one."""

import os
import re
import shutil
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import HERE, ROOT, Case, attempt, pkg_config, run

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

    def test_a_narrowing_functor_compiles_with_a_warning_even_from_system_headers(self):
        source = HERE / "narrowing.cpp"
        flags = pkg_config(PREFIX, "--variable=cxxflags") + pkg_config(PREFIX, "--cflags")
        flags = [re.sub("^-I", "-isystem", flag) for flag in flags]
        output = run(os.environ["CXX"], *flags, "-fsyntax-only", source)
        warned = re.findall(r"narrowing.cpp:(\d+):\d+: warning: .*cells may be truncated", output)
        lines = enumerate(source.read_text().splitlines(), 1)
        self.assertEqual(set(warned), {str(number) for number, line in lines if line.endswith("// warns")})
