"""The bell goes round the sphere: it keeps its mass, converges at second order, and is where it should be."""

import unittest

import numpy as np
from harness import IS_QUICK, AppTest


def bell_on_map(rows, longitude, latitude):
    """Williamson's cosine bell about that place, in degrees, on a map that starts at 180 degrees west."""
    angles = np.pi * (np.arange(2 * rows) + 0.5) / rows
    lat, lon = np.meshgrid(angles[:rows] - np.pi / 2, angles - np.pi, indexing="ij")
    lon0, lat0 = np.radians([longitude, latitude])
    distance = np.arccos(np.sin(lat0) * np.sin(lat) + np.cos(lat0) * np.cos(lat) * np.cos(lon - lon0))
    return np.where(distance < 1 / 3, 500 * (1 + np.cos(3 * np.pi * distance)), 0)


class Globe(AppTest):
    def assert_second_order(self, words, sizes):
        runs = [self.report(f"globe {words} --size {n} --verify")["results"] for n in sizes]
        for norm in ("l1_error", "l2_error"):
            self.assertGreater(np.log2(runs[0][norm] / runs[1][norm]), 1.9, (words, runs))
        for results in runs:
            self.assertLess(abs(results["mass_change"]), 1e-14)

    def test_it_converges_over_the_faces_and_the_corners_of_the_cube(self):
        for angle in (90, 45):
            self.assert_second_order(f"--angle {angle}", (24, 48))

    @unittest.skipIf(IS_QUICK, "it takes 15,000 steps")
    def test_it_converges_on_the_tripolar_grid(self):
        self.assert_second_order("--grid tripolar", (24, 48))

    def test_the_map_shows_the_bell_over_each_pole_and_back(self):
        for grid in ("cube", "tripolar"):
            words = f"globe --grid {grid} --size 24 --map-rows 60"
            lap = self.report(f"{words} --steps 0")["results"]["steps_per_lap"]
            series = self.series(f"{words} --output-every {lap // 4} --frames {grid} --verify")
            self.assertEqual(series["time"][-1].round(), 12 * 86400)
            self.assertEqual((series["y"][0], series["x"][0], series["x"][-1]), (-88.5, -178.5, 178.5))
            places = ((-90, 0), (0, 90), (90, 0), (0, -90), (-90, 0))
            for shown, place in zip(series["h"], places, strict=True):
                self.assertLess(abs(shown - bell_on_map(60, *place)).max(), 300, (grid, place))
            self.assertEqual(len(list((self.folder / grid).glob("*.png"))), 5)

    def test_any_ranks_and_a_restart_give_the_bits_of_one(self):
        for words, layouts in (
            ("globe --size 7", ("6,1,1", "1,1,7")),
            ("globe --grid tripolar --size 6", ("3,2", "7,1")),
        ):
            whole = self.report(words)
            self.report(f"{words} --steps 20 --checkpoint c.h5 --overwrite --ranks {layouts[0]}", 6)
            resumed = self.report(f"{words} --restart c.h5 --ranks {layouts[1]}", 7)
            for key in ("checksums", "results"):
                self.assertEqual(resumed[key], whole[key])

    @unittest.skipIf(IS_QUICK, "it starts 12 jobs")
    def test_each_count_of_ranks_up_to_seven_gives_the_bits_of_one(self):
        for words in ("globe --size 9 --angle 45", "globe --grid tripolar --size 6"):
            runs = [self.report(words, ranks) for ranks in range(1, 8)]
            for key in ("checksums", "results"):
                self.assertEqual([run[key] for run in runs[1:]], [runs[0][key]] * 6)
