"""plan works out the traffic of a job that is not running."""

import json

import numpy as np
from harness import CommandTest


def remote_reads(shape, layout, shifts):
    """The reader and the owner of each cell that travels in one exchange that serves all of `shifts`."""
    blocks = [
        np.repeat(np.arange(p), [len(b) for b in np.array_split(range(n), p)])
        for n, p in zip(shape, layout, strict=True)
    ]
    owner = np.ravel_multi_index(np.meshgrid(*blocks, indexing="ij"), layout)
    cell = np.arange(owner.size).reshape(shape)
    wanted = {
        pair for axis, k in shifts for pair in zip(owner.flat, np.roll(cell, -k, axis).flat, strict=True)
    }
    return [(reader, owner.flat[c]) for reader, c in wanted if owner.flat[c] != reader]


def counted(shape, layout, shifts, per_node=1):
    """The messages and cells of that exchange that go from one node to another."""
    remote = [(a, b) for a, b in remote_reads(shape, layout, shifts) if a // per_node != b // per_node]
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

    def test_ranks_per_node_gives_a_layout_that_sends_less_between_nodes(self):
        shape, star = (96, 96), [(0, 1), (0, -1), (1, 1), (1, -1)]
        blind = json.loads(self.planned(shape, 96, star, "--json"))
        report = json.loads(self.planned(shape, 96, star, "--ranks-per-node", 8, "--json"))
        self.assertNotIn("between_nodes", blind)
        messages, cells = counted(shape, report["ranks"], star, 8)
        self.assertEqual(report["between_nodes"], {"messages": messages, "bytes": 8 * cells})
        self.assertLess(cells, counted(shape, blind["ranks"], star, 8)[1])

    def test_the_model_of_a_line_is_its_formula(self):
        model = "--latency 2us --bandwidth 8Gbit/s --cell-time 3e-9 --json".split()
        report = json.loads(self.planned((6000,), 12, [(0, 2), (0, -1)], *model))
        self.assertEqual([point["np"] for point in report["model"]["points"]], [1, 2, 4, 8, 12])
        for point in report["model"]["points"]:
            ranks = point["np"]
            seconds = 18e-6 / ranks + (ranks > 1) * (2e-6 + 24 / 1e9)
            expected = [seconds, seconds + (ranks > 1) * 2e-6, 18e-6 / seconds, 18e-6 / seconds / ranks]
            keys = ("seconds", "unplanned_seconds", "speedup", "efficiency")
            np.testing.assert_allclose([point[key] for key in keys], expected)

    def test_the_model_takes_the_slowest_rank_whose_node_shares_one_link(self):
        shape, shifts = (23, 40), [(0, 1), (1, -3), (1, 17)]
        model = "--ranks-per-node 4 --latency 5us --bandwidth 1MB/s --node-bandwidth 20MB/s --json".split()
        for point in json.loads(self.planned(shape, 24, shifts, *model))["model"]["points"]:
            rows, columns = (np.array_split(range(n), p) for n, p in zip(shape, point["ranks"], strict=True))
            reads = remote_reads(shape, point["ranks"], shifts)
            times = []
            for rank, cells in enumerate(len(i) * len(j) for i in rows for j in columns):
                inside = sum(b == rank and a // 4 == b // 4 for a, b in reads)
                leaving = [b for a, b in reads if b // 4 == rank // 4 != a // 4]
                sending = 5e-6 + 8 * len(leaving) / 1e6 if rank in leaving else 1e-6 * (inside > 0)
                times.append(1e-9 * cells + 8 * inside / 2e7 + sending)
            np.testing.assert_allclose(point["seconds"], max(times))

    def test_the_projection_is_labelled_and_follows_the_usual_summary(self):
        job = ((1000, 1000), 4, [(0, 1)], "--ranks", "0,1")
        text = self.planned(*job, "--latency", "1 ms", "--bandwidth", "8e6")
        self.assertTrue(text.startswith(self.planned(*job)))
        self.assertIn("by a model, not by measurement:\n  1 ns a cell; 1 ms and 8 MB/s between ranks\n", text)
        self.assertRegex(text, r"\n +2 +2x1 +500 us +2 ms +2.5 ms +0.40 +20% +2.5 ms\n")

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
            ("--shape 8 --np 4 --shift 0:1 --ranks-per-node 0", "--ranks-per-node is 0"),
            ("--shape 8 --np 4 --shift 0:1 --cell-time 1ns", "needs both --latency and --bandwidth"),
            ("--shape 8 --np 4 --shift 0:1 --latency 2 --bandwidth 1e9", '"2", which is 2 s'),
            ("--shape 8 --np 4 --shift 0:1 --latency nan --bandwidth 1e9", '--latency is "nan"'),
            ("--shape 8 --np 4 --shift 0:1 --latency 0 --bandwidth 0", '--bandwidth is "0"'),
            ("--shape 8 --np 4 --shift 0:1 --latency 0 --bandwidth 1Gb/s", "Gbit/s"),
            ("--shape 8 --np 4 --shift 0:1 --latency 0 --bandwidth 1e9 --node-latency 0", "--ranks-per-node"),
            ("--shape 8 --np 4 --shift 0:1 --latency 0 --bandwidth 1e9 --graphviz", "no projection"),
            (f"--shape {2**58} --np 2 --shift 0:{2**57}", "the limit is 2^56"),
            ("--shape 0 --np 4 --shift 0:1 --latency 0 --bandwidth 1e9", "no cells"),
        ]:
            done = self.selvage("plan", *words.split())
            self.assertEqual((done.returncode, done.stdout), (2, ""), words)
            self.assertIn(cause, done.stderr)
