"""selvage-wave agrees with NumPy and with the solution in free space, and its layers absorb."""

import numpy as np
import oracles
from harness import AppTest

SMALL = "wave --size 19 --layer 4 --frequency 30 --courant 0.4"


class Wave(AppTest):
    def traces(self, name="t.csv"):
        return np.genfromtxt(self.folder / name, delimiter=",", names=True)

    def test_fields_and_traces_are_numpys_with_two_media_and_repeated_sources(self):
        points = ["--sources", "0 0.5 1, 0.3 0.9 0.2,0 0.5 1", "--receivers", "1 1 1, 0.5 0 0.2"]
        speeds = np.where(np.arange(19) < 13, 1500, 2250)
        dt = 0.4 * 10 / 2250
        sources = [(4, 9, 14), (7, 13, 6), (4, 9, 14)]
        expected = oracles.wave(19, 70, 4, speeds, 10, dt, 30, sources)
        tolerance = 1e-10 * abs(expected).max()
        for ranks, options in ((5, "--steps-per-exchange 1"), (4, "--ranks 1,2,2 --steps-per-exchange 2")):
            words = f"{SMALL} --contrast 1.5 --steps 70 --traces t.csv {options}".split()
            pressure = self.series(words + points, ranks)["p"][-1]
            np.testing.assert_allclose(pressure, expected[-1], 0, tolerance)
            traces = self.traces()
            self.assertEqual(traces.dtype.names, ("time", "p_14_14_14", "p_9_4_6"))
            np.testing.assert_allclose(traces["time"], dt * np.arange(1, 71))
            np.testing.assert_allclose(traces["p_14_14_14"], expected[:, 14, 14, 14], 0, tolerance)
            np.testing.assert_allclose(traces["p_9_4_6"], expected[:, 9, 4, 6], 0, tolerance)

    def test_with_no_layer_and_no_receivers_the_faces_reflect(self):
        words = "wave --size 9 --layer 0 --steps 90 --samples 1".split() + ["--receivers", ""]
        expected = oracles.wave(9, 90, 0, np.full(9, 1500), 10, 0.25 / 150, 15, [(4, 3, 3)])
        np.testing.assert_allclose(self.series(words, 3)["p"][-1], expected[-1], 0, 1e-12)

    def test_a_receiver_hears_the_wavelet_late_and_faint_by_its_distance(self):
        words = "wave --size 32 --layer 8 --steps 220 --traces t.csv".split()
        self.report([*words, "--sources", "0.2 0.2 0.2", "--receivers", "0.2 0.6 0.73"], 2)
        traces = self.traces()
        heard = 4 * np.pi * 100 * traces["p_11_17_19"]  # 6 and 8 cells of 10 m away
        np.testing.assert_allclose(heard, oracles.ricker(traces["time"] - 100 / 1500, 15), 0, 0.02)

    def test_the_layers_leave_nothing_behind_at_the_longest_step(self):
        words = "wave --size 19 --layer 4 --courant 0.45 --steps"
        loudest, left = (self.report(f"{words} {steps}")["results"]["max_p"] for steps in (28, 2000))
        self.assertLess(left, 1e-6 * loudest)

    def test_a_restart_writes_the_traces_from_the_first_step(self):
        self.report(f"{SMALL} --steps 40 --traces whole.csv")
        self.report(f"{SMALL} --steps 0 --traces t.csv")
        self.assertEqual((self.folder / "t.csv").read_text().count("\n"), 1)
        self.report(f"{SMALL} --steps 25 --checkpoint c.h5", 3)
        self.report(f"{SMALL} --steps 40 --restart c.h5 --traces t.csv", 2)
        self.assertEqual((self.folder / "t.csv").read_text(), (self.folder / "whole.csv").read_text())

    def test_bad_settings_name_their_cause(self):
        for points in ("0 0", "0 0 0 0", "0 0 1.5", "0 0 x", "0 0 0x", "0 0 nan", ""):
            self.refuse(["wave", "--receivers", f"1 1 1,{points}"], 2, "point 2 is not three numbers")
        self.refuse(["wave", "--sources", " "], 2, "without one nothing moves", ranks=3)
        self.refuse(["wave", "--receivers", "", "--traces", "t.csv"], 2, "there are no receivers")
        self.refuse("wave --size 27", 2, "--size is 27, but a layer of 10 cells needs 28", ranks=2)
        self.refuse("wave --layer 1", 2, "give more, or 0 for none")
        self.refuse("wave --frequency 40", 2, "give 37.5 or less")
        self.refuse("wave --courant 0.46", 2, "from 0.001 to 0.45")
        self.refuse("wave --steps 2001", 2, "room for 2000 samples")
        for options in ("--contrast 2", "--steps 100", "--layer 7", "--frequency 16"):
            self.refuse(f"wave {options} --verify", 2, "no reference values")
        self.refuse(f"{SMALL} --traces a --checkpoint a", 1, "both the checkpoint and the output of --traces")
        self.refuse(f"{SMALL} --traces absent/t.csv", 1, "absent", ranks=2)
        self.assertEqual(self.names(), [])
