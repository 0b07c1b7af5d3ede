"""plan works out the traffic of a job that is not running."""

import json

import numpy as np
from harness import CommandTest


def counted(shape, layout, shifts):
    """The messages and cells of one exchange that serves all of `shifts`, from who owns each cell."""
    blocks = [
        np.repeat(np.arange(p), [len(b) for b in np.array_split(range(n), p)])
        for n, p in zip(shape, layout, strict=True)
    ]
    owner = np.ravel_multi_index(np.meshgrid(*blocks, indexing="ij"), layout)
    cell = np.arange(owner.size).reshape(shape)
    wanted = {
        pair for axis, k in shifts for pair in zip(owner.flat, np.roll(cell, -k, axis).flat, strict=True)
    }
    remote = [(reader, owner.flat[c]) for reader, c in wanted if owner.flat[c] != reader]
    return len(set(remote)), len(remote)


class Plan(CommandTest):
    def planned(self, shape, ranks, shifts, *more):
        words = [word for axis, k in shifts for word in ("--shift", f"{axis}:{k}")]
        return self.succeed("plan", "--shape", ",".join(map(str, shape)), "--np", ranks, *words, *more)

    def test_the_traffic_is_that_of_the_cells_that_change_ranks(self):
        shifts = [(0, 1), (0, -2), (1, 1), (-1, 9)]
        for shape, ranks in [((23, 17), 12), ((5, 40), 35), ((6, 7, 8), 24), ((3, 2), 8)]:
            report = json.loads(self.planned(shape, ranks, shifts, "--type", "float32", "--json"))
            messages, cells = counted(shape, report["ranks"], shifts)
            self.assertEqual(
                (report["exchanges"], report["messages"], report["bytes"]), (1, messages, 4 * cells)
            )
            alone = np.sum([counted(shape, report["ranks"], [shift]) for shift in shifts], axis=0)
            self.assertEqual(
                (report["unplanned"]["messages"], report["unplanned"]["bytes"]), (alone[0], 4 * alone[1])
            )
            self.assertTrue(report["exact"])

    def test_the_summary_shows_the_halo_and_both_costs(self):
        text = self.planned((4096, 4096), 1024, [(0, 1), (0, -2), (1, 1)], "--ranks", "32,32")
        self.assertIn("halo {{2, 1}, {0, 1}}", text)
        self.assertRegex(text, r" planned +1 +3072 +4(\.0)? MiB")
        self.assertRegex(text, r"unplanned +3 +3072 ")

    def test_a_million_ranks_are_estimated_from_a_sample(self):
        report = json.loads(
            self.planned((64000, 64000), 10**6, [(0, 1), (1, -1)], "--ranks", "1000,0", "--json")
        )
        self.assertEqual(
            (report["exact"], report["messages"], report["bytes"]), (False, 2 * 10**6, 1024 * 10**6)
        )

    def test_rules_can_be_turned_off_and_the_graph_drawn(self):
        shifts = [(0, 1), (0, -1)]
        report = json.loads(self.planned((16,), 4, shifts, "--disable", "multi_rotate_opt", "--json"))
        self.assertEqual(report["exchanges"], 2)
        self.assertRegex(self.planned((16,), 4, shifts, "--graphviz"), r"(?s)^digraph.*rotate\(v0, 0, -1\)")

    def test_a_mistake_is_wrong_usage_and_is_named(self):
        for words, cause in [
            ("--shape 8,8 --np 4 --shift 2:1", "axis"),
            ("--shape 8,8 --np 4 --shift 1", "AXIS:K"),
            ("--shape 8,8 --np 4", "--shift"),
            ("--shape 8,8 --np 0 --shift 0:1", "--np"),
            ("--shape 8,x --np 4 --shift 0:1", "--shape"),
            ("--shape 1,1,1,1,1,1,1 --np 4 --shift 0:1", "axes"),
            ("--shape 4000000000,4000000000 --np 4 --shift 0:1", "too large"),
            ("--shape 8,8 --np 4 --ranks 3,1 --shift 0:1", "ranks"),
            ("--shape 8,8 --np 4 --shift 0:1 --type real", "float64"),
            ("--shape 8,8 --np 4 --shift 0:1 --disable nothing", "multi_rotate_opt"),
        ]:
            done = self.selvage("plan", *words.split())
            self.assertEqual((done.returncode, done.stdout), (2, ""), words)
            self.assertIn(cause, done.stderr)
