"""Projects in C alone and in Fortran alone build the tours against the installed package."""

import os
import shlex
import shutil
import unittest
from pathlib import Path

from harness import CMAKE, Case, attempt, pc_folder, run

HERE = Path(__file__).resolve().parent
PREFIX = Path(os.environ["PREFIX"])
MPIFORT = os.environ.get("MPIFORT")
needs_fortran = unittest.skipUnless(MPIFORT, "the Fortran module was not built")
needs_pkg_config = unittest.skipIf(
    not shutil.which("pkg-config") or "nvcc" in os.environ["CXX"], "pkg-config has no flags for this compiler"
)


class Projects(Case):
    def assert_cmake_builds(self, name, suffix):
        project = shutil.copytree(HERE / name, self.folder / name)
        shutil.copy(next(HERE.glob(f"*/tour{suffix}")), project / f"solver{suffix}")
        build = project / "build"
        options = [f"-DSelvage_ROOT={PREFIX}", f"-DCMAKE_RUNTIME_OUTPUT_DIRECTORY=$<1:{build}>"]
        run(CMAKE, "-S", project, "-B", build, *options)
        run(CMAKE, "--build", build)
        self.assert_rotates(build / "solver")

    def compile(self, compiler, source, package):
        flags = run("pkg-config", "--cflags", "--libs", package, PKG_CONFIG_PATH=pc_folder(PREFIX))
        sanitizers = [flag for flag in os.environ["CXXFLAGS"].split() if flag.startswith("-fsanitize")]
        return attempt(compiler, source, "-o", "solver", *shlex.split(flags), *sanitizers, cwd=self.folder)

    def compile_statement(self, statement):
        (self.folder / "main.f90").write_text(f"""
            use mpi_f08
            use selvage
            type(selvage_grid) :: grid
            type(selvage_halo) :: halo
            type(selvage_pending) :: pending
            real, target :: u(5), square(5, 5)
            real :: plain(5)
            call MPI_Init()
            call grid%create(MPI_COMM_WORLD, [6])
            call halo%create(grid, selvage_star_stencil(1), selvage_edge)
            {statement}
            print *, 'went on'
            call MPI_Finalize()
            end
            """)
        return self.compile(MPIFORT, "main.f90", "selvage-fortran")

    @property
    def libraries(self):
        folders = [pc_folder(PREFIX).parent, os.environ.get("LD_LIBRARY_PATH")]
        return {"LD_LIBRARY_PATH": ":".join(str(folder) for folder in folders if folder)}

    def assert_pkg_config_builds(self, compiler, source, package):
        done = self.compile(compiler, HERE / source, package)
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assert_rotates(self.folder / "solver", **self.libraries)

    def test_cmake_builds_c(self):
        self.assert_cmake_builds("c_project", ".c")

    @needs_fortran
    def test_cmake_builds_fortran(self):
        self.assert_cmake_builds("fortran_project", ".f90")

    @needs_pkg_config
    def test_pkg_config_builds_c(self):
        self.assert_pkg_config_builds(os.environ["CC"], "c/tour.c", "selvage")

    @needs_fortran
    @needs_pkg_config
    def test_pkg_config_builds_fortran(self):
        self.assert_pkg_config_builds(MPIFORT, "fortran/tour.f90", "selvage-fortran")

    @needs_fortran
    @needs_pkg_config
    def test_a_field_that_might_be_a_temporary_does_not_compile(self):
        for array in ("plain", "u + 1", "(u)", "transpose(square)", "u([1, 2, 3, 4, 5])"):
            with self.subTest(array):
                self.assert_refused(
                    self.compile_statement(f"call selvage_start(halo%of({array}), pending)"), "Error"
                )
        done = self.compile_statement("call selvage_start(halo%of(u(5:1:-1)), pending)")
        self.assertEqual(done.returncode, 0, done.stdout)

    @needs_fortran
    @needs_pkg_config
    def test_without_stat_an_error_ends_the_job_with_its_message(self):
        done = self.compile_statement("call halo%exchange(plain(1:4))")
        self.assertEqual(done.returncode, 0, done.stdout)
        launcher = [os.environ["MPIEXEC"], os.environ["MPIEXEC_NUMPROC_FLAG"], 2]
        done = attempt(*launcher, self.folder / "solver", **self.libraries)
        self.assert_refused(
            done, "selvage: halo%exchange: field 1 is 4, but rank 0 owns 3 and the ghosts are 1"
        )
        self.assertNotIn("went on", done.stdout)
