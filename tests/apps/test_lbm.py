"""selvage-lbm agrees with NumPy and with Poiseuille's flow."""

import numpy as np
import oracles
from harness import AppTest


class Lbm(AppTest):
    def test_the_flow_past_a_cylinder_is_numpys_on_1_to_5_ranks(self):
        words = "lbm --size 13 --length 2 --diameter 0.4 --speed 0.08 --viscosity 0.03 --steps 60 --output"
        fields, (lift, drag) = oracles.channel(13, 26, 60, 0.4 * 13, 0.08, 0.03)
        unit = (0.08 * 2 / 3) ** 2 * 0.4 * 13 / 2
        layouts = ("", "--ranks 2,1", "--no-optimize", "--ranks 2,2", "")
        reports = []
        for ranks, options in enumerate(layouts, 1):
            reports.append(self.report(f"{words} {ranks}.h5 {options}", ranks))
            series = self.datasets(f"{ranks}.h5")
            for name, field in fields.items():
                np.testing.assert_allclose(series[name][-1], field, 0, 1e-13, err_msg=name)
            for key in ("checksums", "results"):
                self.assertEqual(reports[-1][key], reports[0][key])
        self.assertAlmostEqual(reports[0]["results"]["drag_coefficient"], drag / unit, 9)
        self.assertAlmostEqual(reports[0]["results"]["lift_coefficient"], lift / unit, 9)

    def test_steps_that_share_an_exchange_have_the_bits_of_single_ones(self):
        words = "lbm --length 2 --steps 20 --steps-per-exchange"
        single, shared = self.report(f"{words} 1"), self.report(f"{words} 2 --ranks 2,2", 4)
        self.assertEqual(shared["checksums"], single["checksums"])

    def test_an_empty_channel_has_poiseuilles_profile_and_fall_of_pressure(self):
        series = self.series("lbm --size 12 --diameter 0 --speed 0.05 --viscosity 0.2 --steps 4000")
        error = 1 / 12**2
        y = (np.arange(12) + 0.5) / 12
        np.testing.assert_allclose(series["u"][-1, :, 24], 0.2 * y * (1 - y), 0, 0.05 * error)
        fall = -np.diff(series["density"][-1, :, 12:36]) / 3
        np.testing.assert_allclose(fall, 8 * 0.2 * 0.05 / 12**2, error)

    def test_bad_settings_name_their_cause(self):
        self.refuse("lbm --size 6", 2, "that is 1.5 cells, and a cylinder needs 2", ranks=3)
        self.refuse("lbm --size 8 --verify", 2, "as with --diameter 0 --size 16 --viscosity 0.1")
        self.refuse("lbm --size 8 --diameter 0 --steps 9 --verify", 1, "verification failed")
        self.refuse("lbm --size 8 --speed 0.3 --viscosity 1e-5 --steps 2000 --no-progress", 1, "unstable")
