"""Runs NumPy stencil programs fused and sharded over MPI ranks, and exchanges halos."""

# Importing these modules registers what NumPy's calls do with an Array.
from . import _calculus, _indexing, _job, _reductions, _shapes, _ufuncs  # noqa: F401
from ._array import Array, Parameter
from ._core import (
    Boundary,
    Box,
    Field,
    Grid,
    Halo,
    Pending,
    Seam,
    Stencil,
    accumulate,
    exchange,
    pair,
    poison,
    rank,
    ranks,
    start,
    synchronize,
    vector,
)
from ._core import version as __version__
from ._creation import asarray, empty, fromfunction, full, ones, zeros
from ._files import Checkpoint, File, Series, checksum, read
from ._movements import copy, multi_rotate, multi_slice, pad, shift
from ._plan import Plan, Traffic, compile, record, step, traffic

__all__ = [
    "Array",
    "Boundary",
    "Box",
    "Checkpoint",
    "Field",
    "File",
    "Grid",
    "Halo",
    "Parameter",
    "Pending",
    "Plan",
    "Seam",
    "Series",
    "Stencil",
    "Traffic",
    "__version__",
    "accumulate",
    "asarray",
    "checksum",
    "compile",
    "copy",
    "empty",
    "exchange",
    "fromfunction",
    "full",
    "multi_rotate",
    "multi_slice",
    "ones",
    "pad",
    "pair",
    "poison",
    "rank",
    "ranks",
    "read",
    "record",
    "shift",
    "start",
    "step",
    "synchronize",
    "traffic",
    "vector",
    "zeros",
]
