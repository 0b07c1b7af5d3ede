"""Each layer includes only those above it, and each library only from the layer that brings it in."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LAYERS = [
    *("base", "geometry", "schedule"),
    *("compiler/graph", "compiler/rewrite", "compiler/procedure", "compiler/lower"),
    *("comm/transport", "comm/context"),
    *(
        "kernels/device",
        "kernels/copy",
        "kernels/reduce",
        "kernels/sweep",
        "kernels/interpreter",
        "kernels/codegen",
    ),
    *(
        "exchange",
        "halo",
        "runtime",
        "array",
        "io/file",
        "io/checkpoint",
        "io/series",
        "bindings/c",
        "bindings/fortran",
        "bindings/python",
    ),
]
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
KOKKOS = r"Kokkos.*"

# A library's headers, and the layers that may include them.
LIBRARIES = {
    r"mpi(-ext)?\.h": LAYERS[LAYERS.index("comm/transport") :],
    r"nccl\.h": ["comm/transport"],
    r"cuda\.h|nvrtc\.h": ["kernels/codegen"],
    r"(cuda_|hip/|sycl/).*": ["comm/transport", "kernels/device"],
    KOKKOS: ["kernels/device"],
    r"hdf5.*|H5.*|(zlib|libdeflate)\.h": ["io/file", "io/checkpoint"],
    r"pybind11/.*": ["bindings/python"],
    r"netcdf.*\.h": ["io/file"],
}

# The paths of public headers are released, so they do not follow the folders of src/. The first match counts.
PUBLIC_LAYERS = {
    r"config\.h|geometry/(cell_type|error|indices|scalar)\.hpp|planner/(node_id|operator)\.hpp": "base",
    r"geometry/.*": "geometry",
    r"planner/.*": "compiler/rewrite",
    r"transport/.*": "comm/context",
    r"kernels/.*": "kernels/device",
    r"exchange/(collectively|pending|runtime)\.hpp": "exchange",
    r"exchange/.*": "halo",
    r"array/.*": "array",
    r"io/(any_)?file\.hpp": "io/file",
    r"io/checkpoint\.hpp": "io/checkpoint",
    r"io/series\.hpp|selvage\.hpp": "io/series",
    r"selvage\.h": "bindings/c",
}

# All that a public header may include besides other public headers. The first is the C++ library.
PUBLIC = rf"[a-z_]+|std(bool|def|int)\.h|mpi\.h|{KOKKOS}"

# The folders of tests/ that test the product as a whole. The others are named after those of src/.
WHOLE_PRODUCT = {
    "apps",
    "command",
    "docs",
    "failures",
    "fuzz",
    "layers",
    "package",
    "programs",
    "sanitizers",
    "scaling",
}


def layer_of(name):
    """The layer of a file, named as it is included, or None."""
    if name.startswith("selvage/"):
        public = name.removeprefix("selvage/")
        return next((layer for paths, layer in PUBLIC_LAYERS.items() if re.fullmatch(paths, public)), None)
    return next((layer for layer in LAYERS if name.startswith(f"{layer}/")), None)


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
        self.assertLessEqual(set(LAYERS), set(map(layer_of, files)))
        self.assertEqual([fault for name, text in files.items() for fault in faults(name, text)], [])

    def test_the_tests_follow_the_layers(self):
        folders = {file.parent.name for file in (ROOT / "tests").glob("*/CMakeLists.txt")}
        self.assertLessEqual(folders - WHOLE_PRODUCT, {layer.split("/")[0] for layer in LAYERS})

    def test_each_kind_of_fault_is_seen(self):
        for name, included, words in [
            ("geometry/a.cpp", '"schedule/schedule.hpp"', "later layer"),
            ("selvage/kernels/a.hpp", "<selvage/exchange/grid.hpp>", "later layer"),
            ("array/a.cpp", "<selvage/selvage.hpp>", "later layer"),
            ("io/file/a.cpp", "<selvage/selvage.h>", "later layer"),
            ("geometry/a.cpp", '"../io/names.hpp"', "relative path"),
            ("compiler/lower/a.cpp", "<mpi.h>", "not for its layer"),
            ("schedule/a.hpp", "<Kokkos_Core.hpp>", "not for its layer"),
            ("array/a.cpp", "<hdf5.h>", "not for its layer"),
            ("selvage/io/file.hpp", "<hdf5.h>", "is public"),
            ("selvage/array/a.hpp", "<fmt/format.h>", "is public"),
            ("selvage/array/a.hpp", "<CLI/CLI.hpp>", "is public"),
            ("selvage/array/a.hpp", '"geometry/text.hpp"', "is public"),
            ("compiler/graph/a.cpp", '"compiler/lower/rounds.hpp"', "later layer"),
            ("exchange/a.cpp", "<selvage/exchange/field.hpp>", "later layer"),
            ("compiler/a.cpp", "<vector>", "no layer"),
            ("tools/a.cpp", "<vector>", "no layer"),
        ]:
            with self.subTest(name=name, included=included):
                self.assertIn(words, "".join(faults(name, f"#pragma once\n#include {included}\n")))
