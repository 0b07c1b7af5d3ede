"""An installed and then moved prefix, through find_package and pkg-config."""

import os
import shlex
import shutil
import unittest
from pathlib import Path

from harness import CMAKE, ROOT, VERSION, Case, attempt, pkg_config, run

PREFIX = Path(os.environ["PREFIX"])
WITH_HDF5 = "SELVAGE_WITH_HDF5 1" in next(PREFIX.rglob("config.h")).read_text()
needs_pkg_config = unittest.skipUnless(shutil.which("pkg-config"), "there is no pkg-config")


class Installed(Case):
    def configure(self, lines):
        (self.folder / "CMakeLists.txt").write_text(f"cmake_minimum_required(VERSION 3.24)\n{lines}\n")
        return attempt(CMAKE, "-S", self.folder, "-B", self.folder / "build", f"-DCMAKE_PREFIX_PATH={PREFIX}")

    def test_find_package_builds_a_program(self):
        self.assert_cmake_finds(PREFIX)

    @needs_pkg_config
    def test_pkg_config_builds_a_program(self):
        self.assert_pkg_config_finds(PREFIX, f"{os.environ['CXX']} {os.environ['CXXFLAGS']}")

    @needs_pkg_config
    @unittest.skipIf("nvcc" in os.environ["CXX"], "the flags for linking are nvcc's")
    def test_pkg_config_is_enough_for_the_c_compiler_to_link_the_whole_library(self):
        (self.folder / "main.c").write_text("#include <selvage/config.h>\nint main(void) { return 0; }\n")
        flags = pkg_config(PREFIX, "--cflags", "--libs") + shlex.split(os.environ["CXXFLAGS"])
        at = flags.index("-lselvage")
        flags[at : at + 1] = ["-Wl,--whole-archive", "-lselvage", "-Wl,--no-whole-archive"]
        run(os.environ["CC"], "main.c", "-o", "main", *flags, cwd=self.folder)
        self.assertTrue((self.folder / "main").is_file())

    def test_no_file_names_the_checkout_or_the_build(self):
        files = [file for kind in ("*.cmake", "*.pc", "*.h") for file in PREFIX.rglob(kind)]
        self.assertGreater(len(files), 4)
        for file in files:
            # A default for a dependency is used only if it exists, and that may be anywhere.
            text = "".join(line for line in file.read_text().splitlines() if "_selvage_default(" not in line)
            for folder in (ROOT / "include", ROOT / "src", ROOT / "config", os.environ["BUILD"]):
                self.assertNotIn(str(folder), text, file)

    def test_a_project_in_c_may_ask_for_an_older_version_and_for_components(self):
        done = self.configure("""
            project(Solver LANGUAGES C)
            find_package(Selvage 0.1 REQUIRED OPTIONAL_COMPONENTS hdf5 fortran)
            find_package(Selvage REQUIRED)
            message("${Selvage_VERSION} hdf5=${Selvage_hdf5_FOUND} fortran=${Selvage_fortran_FOUND}")""")
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertIn(f"{VERSION} hdf5={'ON' if WITH_HDF5 else 'OFF'} fortran=OFF", done.stdout)

    def test_a_project_with_no_build_type_is_told_what_that_costs(self):
        lines = "project(Solver LANGUAGES CXX)\nfind_package(Selvage REQUIRED)"
        self.assertIn("set CMAKE_BUILD_TYPE to Release", self.configure(lines).stdout)
        self.assertNotIn("Selvage: ", self.configure(f"set(CMAKE_BUILD_TYPE Debug)\n{lines}").stdout)

    def test_what_it_lacks_is_refused_with_the_reason(self):
        for request, words in [
            ("99", 'compatible with requested version "99"'),
            ("COMPONENTS fortran", "this project has not enabled Fortran"),
            (
                "COMPONENTS hfd5",
                "no component hfd5: the components are hdf5, netcdf, nccl, nvrtc and fortran",
            ),
        ]:
            with self.subTest(request):
                lines = f"project(Solver LANGUAGES NONE)\nfind_package(Selvage {request} REQUIRED)"
                self.assert_refused(self.configure(lines), words)
