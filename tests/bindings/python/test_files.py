"""Files, series and checkpoints, against h5py and zlib."""

import contextlib
import shutil
import tempfile
import zlib
from pathlib import Path

import h5py
import numpy as np
import selvage as sv
from support import Case, cells


def together():
    """Waits for all ranks."""
    sv.Grid(())


class FileCase(Case):
    def setUp(self):
        name = tempfile.mkdtemp().encode() if sv.rank() == 0 else b""
        letters = sv.zeros((sv.ranks(), 1024), "u1", grid=sv.Grid((sv.ranks(), 1024), ranks=(0, 1)))
        letters.local[0, : len(name)] = list(name)
        self.folder = Path(bytes(np.asarray(letters)[0]).rstrip(b"\0").decode())
        self.path = self.folder / "a.h5"

    def tearDown(self):
        together()
        if sv.rank() == 0:
            shutil.rmtree(self.folder)


class Files(FileCase):
    def test_what_h5py_wrote_is_read_in_its_own_type_or_unpacked(self):
        arrays = {dtype: cells((3, 7, 5), dtype) for dtype in ("f8", ">f4", "i2", "u8", "c8", "bool")}
        if sv.rank() == 0:
            with h5py.File(self.path, "w") as file:
                file.update(arrays)
                file["i2"].attrs.update({"scale_factor": 0.5, "units": "K", "counts": [1, 2**62 + 1]})
        together()
        for name, x in arrays.items():
            self.assert_same(sv.read(self.path, name), x.astype(x.dtype.newbyteorder("=")))
        self.assert_same(sv.read(self.path, "i2", unpack=True, step=-1), arrays["i2"][-1] * 0.5)
        grid = sv.Grid((3, 7, 5), ranks=(1, 1, 0))
        self.assert_same(
            sv.read(self.path, "i2", "i8", grid=grid).local, arrays["i2"][grid.owned().slices] + [0]
        )
        with sv.File(self.path) as file:
            self.assertEqual(file.datasets(), sorted(f"/{name}" for name in arrays))
            self.assertEqual((file.shape("u8"), "u8" in file, "u4" in file), ((3, 7, 5), True, False))
            self.assertEqual(
                [file.read_attribute("i2", name) for name in ("units", "scale_factor")], ["K", 0.5]
            )
            self.assertEqual(file.read_attribute("i2", "counts", int).tolist(), [1, 2**62 + 1])

    def test_a_with_block_commits_unless_it_fails(self):
        x = cells((6, 5))
        u = sv.asarray(x)
        with sv.File(self.path, "create") as file:
            file.write("group/u", u[::-1].T)
            file.write("gone", np.arange(3))
            file.remove("gone")
            file.write_attribute("/", "names", ["a", "bc"])
            file.write_attribute("group/u", "dt", np.float32(0.25))
            for time in (0.5, 1.5, 2.5):
                file.append("time", time)
            file.truncate("time", 2)
        with self.assertRaises(ZeroDivisionError), sv.File(self.path, "update") as file:
            file.write("later", u)
            file.write("never", 1 / 0)
        with h5py.File(self.path) as stored:
            self.assertEqual((list(stored), list(stored.attrs["names"])), (["group", "time"], ["a", "bc"]))
            self.assert_same(stored["group/u"], x[::-1].T)
            self.assert_same(stored["group/u"].attrs["dt"], np.float32(0.25))
            self.assert_same(stored["time"], [0.5, 1.5])
        self.assertRaisesRegex(ValueError, "closed", file.datasets)

    def test_errors_are_pythons_usual_ones(self):
        self.assertRaises(FileNotFoundError, sv.read, self.path, "u")
        self.assertRaises(FileNotFoundError, sv.File, self.folder / "no/a.h5", "create")
        self.assertRaises(OSError, sv.read, __file__, "u")
        with sv.File(self.path, "create") as file:
            file.write("u", sv.ones(4))
        self.assertRaises(FileExistsError, sv.File, self.path, "create")
        self.assertRaisesRegex(KeyError, "no dataset", sv.read, self.path, "v")
        self.assertRaisesRegex(KeyError, "no attribute", sv.File(self.path).read_attribute, "u", "units")
        self.assertRaisesRegex(ValueError, "float32", sv.read, self.path, "u", "float32")
        self.assertRaisesRegex(ValueError, 'mode is "w"', sv.File, self.path, "w")


class Series(FileCase):
    def test_records_hold_arrays_and_fields_and_go_on_after_a_restart(self):
        x, path = cells((6, 5)), self.folder / "run.nc"
        u, halo = sv.asarray(x), sv.Halo(sv.Grid((6, 5)), sv.Stencil.star(1), sv.Boundary.edge())
        for resume, times in [(None, [0, 1, 2]), (1.0, [1.5])]:
            with sv.Series(
                path, dimensions=["y", "x"], coordinates=[np.arange(6), []], resume=resume
            ) as series:
                series.add("u", u, units="m")
                series.add("one", halo.of(np.ones(halo.extents)))
                for time in times:
                    u[...] = x * time
                    series.write(time)
                written = series.times
        self.assertEqual(written, [0, 1, 1.5])
        with h5py.File(path) as stored:
            self.assert_same(stored["u"], np.array([x * 0, x, x * 1.5]))
            self.assert_same(stored["one"], np.ones((3, 6, 5)))
            self.assertEqual((stored["u"].attrs["units"], list(stored["y"])), (b"m", list(range(6))))


class Checkpoints(FileCase):
    def test_a_checkpoint_loads_on_another_grid_and_refuses_other_settings(self):
        x = cells((6, 5))

        def described(u, viscosity):
            checkpoint = sv.Checkpoint()
            checkpoint.add("u", u)
            checkpoint.require("viscosity", viscosity)
            return checkpoint

        values = {"step": 12, "time": 3.0, "name": "run"}
        first = described(sv.asarray(x), np.float64(0.1))
        for name, value in values.items():
            first.set(name, value)
        first.save(self.path)

        u = sv.zeros((6, 5), grid=sv.Grid((6, 5), ranks=(1, 0)))
        self.assertRaisesRegex(ValueError, "viscosity", described(u, 0.2).load, self.path)
        second = described(u, 0.1)
        second.load(self.path)
        self.assert_same(u, x)
        self.assertEqual([repr(second.get(name)) for name in values], list(map(repr, values.values())))
        self.assertEqual(sv.checksum(u), zlib.crc32(x.tobytes()))
        self.assertRaises(KeyError, second.get, "other")


class Manual(FileCase):
    def test_the_manuals_example(self):
        x = cells((6, 5))
        self.enterContext(contextlib.chdir(self.folder))
        with sv.File("in.nc", "create") as file:
            file.write("/T", x)

        u = sv.read("in.nc", "/T")
        plan = sv.compile(np.negative, u)

        with sv.Series("run.nc", dimensions=["y", "x"]) as series:
            series.add("T", u, units="K")
            for _ in range(3):
                plan.run(101)
                series.write(plan.steps)

        checkpoint = sv.Checkpoint()
        checkpoint.add("T", u)
        checkpoint.set("step", plan.steps)
        checkpoint.save("state.h5")

        with h5py.File("run.nc") as stored, h5py.File("state.h5") as saved:
            self.assert_same(stored["T"], np.array([-x, x, -x]))
            self.assert_same(saved["arrays/T"], -x)
