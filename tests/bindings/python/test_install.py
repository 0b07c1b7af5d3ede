"""`cmake --install` puts the package where this Python looks for it, and its stubs describe the module."""

import ast
import os
import site
import tempfile
import unittest
from pathlib import Path

import selvage as sv
from processes import SMOKE, command, run, run_text

SOURCES = Path(__file__).resolve().parents[3] / "src/bindings/python"


class Install(unittest.TestCase):
    def test_a_prefix_serves_as_the_users_own_folder(self):
        with tempfile.TemporaryDirectory() as prefix:
            words = [os.environ["CMAKE"], "--install", os.environ["BUILD"], "--prefix", prefix]
            for component in ["python"] + ["Unspecified"] * any(Path(os.environ["BUILD"]).glob("src/*.so")):
                done = run([*words, "--component", component])
                self.assertEqual(done.returncode, 0, done.stderr)
            (folder,) = Path(prefix).glob("lib*/python3*/site-packages")
            done = run_text(
                SMOKE, "print(sv.__version__, sv.__file__)", env={**os.environ, "PYTHONPATH": str(folder)}
            )
            expected = f"512.0\n{os.environ['VERSION']} {folder}/selvage/__init__.py\n"
            self.assertEqual(done.stdout, expected, done.stderr)
            self.assertLessEqual({"py.typed", "_core.pyi"}, set(os.listdir(folder / "selvage")))

    def test_this_pythons_own_prefixes_get_folders_that_it_searches(self):
        for prefix in {Path(folder).parents[2] for folder in site.getsitepackages()}:
            folder = run(command(SOURCES / "site_folder.py", prefix)).stdout.strip()
            self.assertIn(str(prefix / folder), site.getsitepackages())

    def test_the_stubs_have_the_modules_names(self):
        def public(names):
            return {name for name in names if not name.startswith("_")}

        def declared(scope):
            return public(
                item.name if hasattr(item, "name") else item.target.id for item in scope.body if is_name(item)
            )

        def is_name(item):
            return isinstance(item, ast.FunctionDef | ast.ClassDef | ast.AnnAssign)

        stubs = ast.parse((SOURCES / "selvage/_core.pyi").read_text())
        missing = set() if sv._core.has_files else {"File", "Series", "Checkpoint", "checksum"}
        self.assertEqual(declared(stubs) - missing, public(vars(sv._core)))
        for scope in stubs.body:
            if isinstance(scope, ast.ClassDef) and scope.name not in missing:
                self.assertEqual(declared(scope), public(vars(getattr(sv._core, scope.name))), scope.name)
