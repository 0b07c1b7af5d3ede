"""Selvage inside a user's build. Compiling the library is slow, so each way also tries other options."""

import json
import os
import re
import shlex
import shutil

from harness import CMAKE, ROOT, VERSION, Case, attempt, run

CLANG = os.environ["CLANG"]


def copy_sources(folder):
    """The working tree, as it would be committed."""
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split(
        "\0"
    ):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


class Subprojects(Case):
    def build(self, project, *options, flags=""):
        """Builds the user's project, and checks that Selvage adds only its library to it."""
        build = project / "build"
        options += ("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", f"-DCMAKE_CXX_FLAGS={flags}")
        run(CMAKE, "-S", project, "-B", build, "-GNinja", *options)
        log = run(CMAKE, "--build", build)
        built = set(re.findall(r"Building \w+ object \S*CMakeFiles/([^/]+)\.dir/", log))
        self.assertEqual(built - {"selvage_fortran"}, {"selvage", "solver"})
        self.assertIn("Total Tests: 0", run("ctest", "--test-dir", build, "-N"))

        cache = (build / "CMakeCache.txt").read_text()
        self.assertRegex(cache, r"\nCMAKE_BUILD_TYPE:\w+=\n")
        self.assertNotRegex(cache, r"\n(CPACK_|CMAKE_UNITY_BUILD|CMAKE_CXX_COMPILER_LAUNCHER)")
        commands = json.loads((build / "compile_commands.json").read_text())
        (command,) = (each["command"] for each in commands if "/solver.dir/" in each["command"])
        given = {word for word in shlex.split(command) if word.startswith("-")} - set(flags.split())
        needed = r"-o|-c|-isystem|-I.*/include|-std=gnu\+\+20|-D\w*MPI\w*|-pthread"
        self.assertEqual([flag for flag in given if not re.fullmatch(needed, flag)], [])
        return build

    def install_and_move(self, build):
        run(CMAKE, "--install", build, "--prefix", self.folder / "first")
        shutil.rmtree(build)
        return (self.folder / "first").rename(self.folder / "prefix")

    def test_fetch_content_with_clang_and_a_shared_library(self):
        repository = copy_sources(self.folder / "repository")
        git = [
            "git",
            "-C",
            repository,
            "-c",
            "user.name=test",
            "-c",
            "user.email=",
            "-c",
            "commit.gpgsign=no",
        ]
        run(*git, "init", "--initial-branch=main")
        run(*git, "add", ".")
        run(*git, "commit", "--message=Selvage")

        build = self.build(
            self.project("fetched"),
            f"-DSELVAGE_URL={repository.as_uri()}",
            f"-DCMAKE_CXX_COMPILER={CLANG}",
            "-DBUILD_SHARED_LIBS=ON",
            "-DSELVAGE_HDF5=ON",
            flags="-Wall -Wextra -Wshadow -Werror",
        )
        self.assert_rotates(build / "solver")
        soname = f"libselvage.so.{VERSION.rpartition('.')[0]}"
        self.assertIn(f"[{soname}]", run("readelf", "--dynamic", build / "solver"))

        prefix = self.install_and_move(build)
        library = next(prefix.rglob(soname))
        self.assertEqual(library.resolve().name, f"libselvage.so.{VERSION}")
        self.assertNotRegex(run("readelf", "--dynamic", library), f"libfmt|{re.escape(str(self.folder))}")
        self.assert_cmake_finds(prefix, f"-DCMAKE_CXX_COMPILER={CLANG}")
        self.assert_pkg_config_finds(prefix, CLANG)

    def test_add_subdirectory_with_mpich_and_without_hdf5_or_nccl(self):
        project = self.project("vendored")
        copy_sources(project / "selvage")
        build = self.build(
            project, "-DMPI_EXECUTABLE_SUFFIX=.mpich", "-DSELVAGE_HDF5=OFF", "-DSELVAGE_NCCL=OFF"
        )
        self.assert_rotates(build / "solver", "mpiexec.mpich")
        libraries = run("readelf", "--dynamic", build / "solver")
        self.assertIn("libmpich.so", libraries)
        self.assertNotRegex(libraries, r"lib(hdf5|z\.|nccl|fmt|selvage)")
        done = attempt(CMAKE, "--build", build, "--target", "solver-with-files")
        self.assert_refused(done, "this Selvage has no files or checkpoints; build it with -DSELVAGE_HDF5=ON")

        # The package finds the MPI that it was built with, which is not the system's first.
        prefix = self.install_and_move(build)
        self.assert_cmake_finds(prefix, "-DCMAKE_DISABLE_FIND_PACKAGE_HDF5=ON", mpiexec="mpiexec.mpich")

    def test_options_that_cannot_be_met_are_refused(self):
        project = self.project("vendored")
        (project / "selvage").symlink_to(ROOT)
        kokkos = project / "static_kokkos.cmake"
        kokkos.write_text(
            "add_library(Kokkos::kokkoscore STATIC IMPORTED)\n"
            "add_library(Kokkos::kokkos INTERFACE IMPORTED)\n"
        )
        configure = [CMAKE, "-S", project, "-B", project / "build", "-DCMAKE_DISABLE_FIND_PACKAGE_HDF5=ON"]
        self.assert_refused(attempt(*configure, "-DSELVAGE_HDF5=ON"), "SELVAGE_HDF5 is ON, but HDF5")

        configure += [
            "-DSELVAGE_HDF5=AUTO",
            "-DBUILD_SHARED_LIBS=ON",
            f"-DCMAKE_PROJECT_Solver_INCLUDE={kokkos}",
        ]
        self.assert_refused(attempt(*configure), "A shared Selvage needs a shared Kokkos")
        self.assertIn("Selvage leaves out files", run(*configure, "-DSELVAGE_SHARED_LIBS=OFF"))

    def test_an_hdf5_of_another_mpi_is_refused(self):
        project = self.project("vendored")
        (project / "selvage").symlink_to(ROOT)
        options = ["-DMPI_CXX_COMPILER=mpicxx.mpich", "-DSELVAGE_HDF5=ON"]
        self.assert_refused(
            attempt(CMAKE, "-S", project, "-B", project / "build", *options), "for another MPI"
        )
