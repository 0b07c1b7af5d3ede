"""Each layer includes only those above it, and each library only from the layer that brings it in."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LAYERS = ["geometry", "schedule", "planner", "transport", "kernels", "exchange", "array", "io", "bindings"]
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
MPI = r"mpi(-ext)?\.h"
KOKKOS = r"Kokkos.*"

# A library's headers, and the layers that may include them.
LIBRARIES = {
    MPI: LAYERS[LAYERS.index("transport") :],
    r"nccl\.h": ["transport"],
    r"(cuda|hip/|sycl/).*": ["transport", "kernels"],
    KOKKOS: ["kernels"],
    r"hdf5.*|H5.*|zlib\.h": ["io"],
}

# All that a public header may include besides other public headers. The first is the C++ library.
PUBLIC = rf"[a-z_]+|std(bool|def|int)\.h|mpi\.h|{KOKKOS}"


def layer_of(name):
    """The layer of a file, named as it is included, or None. All of Selvage is as low as its lowest layer."""
    umbrellas = {"selvage/config.h": "geometry", "selvage/selvage.hpp": "io", "selvage/selvage.h": "bindings"}
    folder, slash, _ = name.removeprefix("selvage/").partition("/")
    return umbrellas.get(name, folder if slash and folder in LAYERS else None)


def faults(name, text):
    """What the file of that name, under include/ or src/, includes and must not."""
    layer = layer_of(name)
    if not layer:
        return [f"{name} is in no layer"]
    found = []
    for included in INCLUDE.findall(text):
        other = layer_of(included)
        if ".." in included:
            found.append(f"{name} includes {included} by a relative path")
        elif other and LAYERS.index(other) > LAYERS.index(layer):
            found.append(f"{name} includes {included}, which is of a later layer")
        elif any(
            re.fullmatch(headers, included) and layer not in users for headers, users in LIBRARIES.items()
        ):
            found.append(f"{name} includes {included}, which is not for its layer")
        elif name.startswith("selvage/") and not re.fullmatch(rf"selvage/.*|{PUBLIC}", included):
            found.append(f"{name} is public, and includes {included}")
    return found


class Includes(unittest.TestCase):
    maxDiff = None

    def test_the_library_keeps_to_its_layers(self):
        files = {
            file.relative_to(folder).as_posix(): file.read_text(encoding="utf-8")
            for folder in (ROOT / "include", ROOT / "src")
            for file in folder.rglob("*.[ch]*")
            if file.suffix in (".c", ".h", ".cpp", ".hpp")
        }
        self.assertLessEqual(set(LAYERS[:-1]), set(map(layer_of, files)))
        self.assertEqual([fault for name, text in files.items() for fault in faults(name, text)], [])

    def test_each_kind_of_fault_is_seen(self):
        for name, included, words in [
            ("geometry/a.cpp", '"schedule/schedule.hpp"', "later layer"),
            ("selvage/kernels/a.hpp", "<selvage/exchange/grid.hpp>", "later layer"),
            ("array/a.cpp", "<selvage/selvage.hpp>", "later layer"),
            ("io/a.cpp", "<selvage/selvage.h>", "later layer"),
            ("geometry/a.cpp", '"../io/names.hpp"', "relative path"),
            ("planner/a.cpp", "<mpi.h>", "not for its layer"),
            ("schedule/a.hpp", "<Kokkos_Core.hpp>", "not for its layer"),
            ("array/a.cpp", "<hdf5.h>", "not for its layer"),
            ("selvage/io/a.hpp", "<hdf5.h>", "is public"),
            ("selvage/array/a.hpp", "<fmt/format.h>", "is public"),
            ("selvage/array/a.hpp", "<CLI/CLI.hpp>", "is public"),
            ("selvage/array/a.hpp", '"geometry/text.hpp"', "is public"),
            ("tools/a.cpp", "<vector>", "no layer"),
        ]:
            with self.subTest(name=name, included=included):
                self.assertIn(words, "".join(faults(name, f"#pragma once\n#include {included}\n")))
