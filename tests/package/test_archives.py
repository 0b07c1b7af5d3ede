"""The tarball and the Debian package that cpack makes."""

import os
import re
import shutil
import unittest
from pathlib import Path

from harness import VERSION, Case, attempt, run


def files_under(folder):
    """The folder of the Python package depends on the prefix, so it is left out of the names."""
    names = (str(file.relative_to(folder)) for file in folder.rglob("*") if not file.is_dir())
    return {re.sub(r"^lib\w*/python[\d.]+/\w+-packages/", "", name) for name in names}


class Archives(Case):
    def pack(self, generator, pattern):
        config = Path(os.environ["BUILD"]) / "CPackConfig.cmake"
        run(os.environ["CPACK"], "--config", config, "-G", generator, "-B", self.folder)
        (archive,) = self.folder.glob(pattern)
        return archive

    def assert_whole(self, prefix):
        self.assertEqual(files_under(prefix), files_under(Path(os.environ["PREFIX"])))
        self.assert_cmake_finds(prefix)

    def test_the_tarball_works_wherever_it_is_unpacked(self):
        prefix = self.folder / "any where"
        prefix.mkdir()
        run("tar", "-xf", self.pack("TGZ", f"selvage-{VERSION}-*.tar.gz"), "--strip-components=1", cwd=prefix)
        self.assert_whole(prefix)

    @unittest.skipUnless(
        shutil.which("dpkg-shlibdeps") and shutil.which("file"), "there is no dpkg-shlibdeps"
    )
    def test_the_debian_package_works_and_depends_on_what_it_needs(self):
        cache = (Path(os.environ["BUILD"]) / "CMakeCache.txt").read_text()
        kokkos = re.search(r"^Kokkos_DIR:\w+=(.*)", cache, re.MULTILINE)[1]
        mpi = re.search(r"^MPI_CXX_HEADER_DIR:\w+=(.*)", cache, re.MULTILINE)[1]
        owners = attempt("dpkg-query", "--search", kokkos, Path(mpi).resolve() / "mpi.h")
        if owners.returncode != 0:
            self.skipTest("Kokkos or MPI is not Debian's")

        package = self.pack("DEB", f"selvage_{VERSION}_*.deb")
        depends = run("dpkg-deb", "--field", package, "Depends")
        needed = re.findall(r"^[^:]+", owners.stdout, re.MULTILINE)
        self.assertLessEqual(set(needed), {each.split()[0] for each in depends.split(",")})
        self.assertNotIn("libfmt-dev", depends)
        run("dpkg-deb", "--extract", package, self.folder / "root")
        prefix = self.folder / "root/usr"
        if (prefix / "bin/selvage").exists():
            self.assertRegex(depends, r"libstdc\+\+6 \(>= ")
            self.assertRegex(depends, r"libhdf5-\w+-dev")
            self.assertIn("libdeflate-dev", depends)
        self.assert_whole(prefix)
