"""Builds and runs a user's project in a folder outside the checkout."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CMAKE = os.environ.get("CMAKE", "cmake")
VERSION = re.search(r"project\(Selvage VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]


def attempt(*words, cwd=None, **environment):
    return subprocess.run(
        [str(word) for word in words],
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=1500,
    )


def run(*words, **options):
    """The output of a command that must succeed."""
    done = attempt(*words, **options)
    if done.returncode != 0:
        raise AssertionError(f"{shlex.join(done.args)} failed:\n{done.stdout}")
    return done.stdout


def pc_folder(prefix):
    return next(prefix.rglob("selvage.pc")).parent


def pkg_config(prefix, *options):
    return shlex.split(run("pkg-config", *options, "selvage", PKG_CONFIG_PATH=pc_folder(prefix)))


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def project(self, name):
        """A copy of one of the projects here, all of which build the consumer's program."""
        project = shutil.copytree(HERE / name, self.folder / name, dirs_exist_ok=True)
        shutil.copy(HERE / "consumer/main.cpp", project)
        return project

    def assert_refused(self, done, words):
        self.assertNotEqual(done.returncode, 0, done.stdout)
        self.assertIn(words, " ".join(done.stdout.split()))

    def assert_rotates(self, program, mpiexec=None, **environment):
        launcher = [mpiexec or os.environ["MPIEXEC"], os.environ["MPIEXEC_NUMPROC_FLAG"], 3]
        output = run(*launcher, program, cwd=program.parent, **environment)
        self.assertIn(f"Selvage {VERSION} on 3 ranks: 0 wrong cells", output)

    def assert_cmake_finds(self, prefix, *options, mpiexec=None):
        project = self.project("consumer")
        build = project / "build"
        # No fmt is needed, and a Selvage that the machine has must not stand in for this one.
        options += (f"-DSelvage_ROOT={prefix}", "-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON")
        run(CMAKE, "-S", project, "-B", build, f"-DCMAKE_RUNTIME_OUTPUT_DIRECTORY=$<1:{build}>", *options)
        self.assertIn(f"Selvage_DIR:PATH={prefix}/", (build / "CMakeCache.txt").read_text())
        run(CMAKE, "--build", build)
        self.assert_rotates(build / "solver", mpiexec)

    def assert_pkg_config_finds(self, prefix, compiler):
        self.assertEqual(pkg_config(prefix, "--modversion"), [VERSION])
        project = self.project("consumer")
        run(project / "build.sh", cwd=project, CXX=compiler, PKG_CONFIG_PATH=pc_folder(prefix))
        folders = [flag.removeprefix("-L") for flag in pkg_config(prefix, "--libs-only-L")]
        folders = [
            folder for folder in folders if not folder.endswith("/stubs")
        ]  # CUDA's are only for linking
        folders += filter(None, [os.environ.get("LD_LIBRARY_PATH")])
        self.assert_rotates(project / "solver", LD_LIBRARY_PATH=":".join(folders))
