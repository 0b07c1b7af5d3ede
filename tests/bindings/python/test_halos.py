"""Halos on the caller's own arrays, against np.pad and against each seam's rule."""

import array
import gc
import random

import numpy as np
import selvage as sv
from support import Case, cells, seeds

B = sv.Boundary
MODES = {"wrap": B.periodic(), "edge": B.edge(), "symmetric": B.symmetric(), "reflect": B.reflect()}
UNSET = 99


class OnlyDlpack:
    """An array of another library, which has no buffer."""

    def __init__(self, cells):
        self.__dlpack__ = cells.__dlpack__


def ghosted(halo, whole):
    """This rank's array, with the owned cells of `whole`."""
    own = np.full(halo.extents + whole.shape[len(halo.extents) :], UNSET, whole.dtype)
    own[halo.owned.slices] = whole[halo.grid.owned().slices]
    return own


class HaloCase(Case):
    def assert_filled(self, halo, own, padded):
        """`padded` is the whole array with the halo's ghosts round it."""
        box = halo.grid.owned()
        if 0 not in box.shape:
            self.assert_same(
                own, padded[tuple(slice(lo, lo + n) for lo, n in zip(box.lo, halo.extents, strict=True))]
            )


class Exchanges(HaloCase):
    def test_random_halos_are_numpys_pads(self):
        for seed in seeds(60):
            pick = random.Random(seed).choice
            shape = [pick([2, 3, 8, 13]) for _ in range(pick([1, 2, 3]))]
            widths = [(pick([0, 1, 3]), pick([1, 2])) for _ in shape]
            modes = [pick([*MODES, "constant"]) for _ in shape]
            padded = whole = cells(
                shape + pick([[], [3]]), pick(["f8", "f4", "f2", "i2", "u1", "c16", ">f8"]), seed
            )
            for axis, mode in enumerate(modes):
                # Older NumPy is wrong for unequal widths that pass the whole axis, so pad evenly and cut.
                padded = np.pad(padded, [(3 * (a == axis),) * 2 for a in range(whole.ndim)], mode)
                padded = padded.take(range(3 - widths[axis][0], 3 + shape[axis] + widths[axis][1]), axis)
            halo = sv.Halo(
                sv.Grid(shape), sv.Stencil.box(widths), [MODES.get(m, B.constant(0)) for m in modes]
            )
            layout = pick(
                [
                    np.copy,
                    np.asfortranarray,
                    lambda x: np.repeat(x, 2, 0)[::2],
                    lambda x: x[::-1].copy()[::-1],
                ]
            )
            own = layout(ghosted(halo, whole))
            given = pick(
                [own, memoryview(own), halo.of(own), [own], OnlyDlpack(own) if own.dtype.isnative else own]
            )
            with self.subTest(seed=seed):
                if pick([True, False]):
                    halo.exchange(given)
                else:
                    halo.start(given).finish()
                self.assert_filled(halo, own, padded)

    def test_fields_of_any_types_and_boundaries_share_one_message(self):
        halo = sv.Halo(sv.Grid((12,)), sv.Stencil.star(2), B.periodic())
        x, n = cells(12), cells(12, "int32")
        a, b = array.array("d", ghosted(halo, x)), ghosted(halo, n)
        before = sv.traffic()
        with sv.start(
            halo.of(a), halo.of(b).boundary(B.sides(B.constant(7), B.symmetric().negated()))
        ) as pending:
            pending.test()
        self.assertEqual(sv.traffic().messages - before.messages, min(sv.ranks() - 1, 2))
        self.assert_filled(halo, a, np.pad(x, 2, "wrap"))
        self.assert_filled(halo, b, np.concatenate([[7, 7], n, -n[:-3:-1]], dtype="int32"))

    def test_components_may_come_first_and_faces_be_staggered(self):
        halo = sv.Halo(sv.Grid((8,)), sv.Stencil.star(1), B.edge())
        x, faces, box = cells((8, 3)), cells(9), halo.grid.owned()
        own = ghosted(halo, x).T.copy()
        staggered = np.pad(faces[box.lo[0] : box.hi[0] + 1], 1, constant_values=UNSET)
        sv.exchange(halo.of(own).axes([1]), halo.of(staggered).staggered(0))
        self.assert_filled(halo, own.T, np.pad(x, [(1, 1), (0, 0)], "edge"))
        self.assert_same(staggered, np.pad(faces, 1, "edge")[box.lo[0] : box.hi[0] + 3])

    def test_accumulate_adds_the_ghosts_to_their_cells_and_poison_marks_them(self):
        halo = sv.Halo(sv.Grid((12,)), sv.Stencil.star(1), B.periodic())
        for combine, at_ends in [("sum", 11.0), ("max", 10.0), ("min", 1.0)]:
            own = np.pad(np.ones(12 // sv.ranks()), 1, constant_values=10)
            halo.accumulate(own, combine=combine)
            self.assertEqual([own[1], own[2], own[-2]], [at_ends, 1, at_ends])
        halo.poison(own)
        self.assertEqual(np.flatnonzero(np.isnan(own)).tolist(), [0, len(own) - 1])

    def test_an_exchange_keeps_its_arrays_alive_and_ends_with_its_handle(self):
        halo = sv.Halo(sv.Grid((400, 400)), sv.Stencil.box(1), B.periodic())
        x = cells((400, 400))
        own = ghosted(halo, x)
        pending = halo.start(own, ghosted(halo, x), OnlyDlpack(ghosted(halo, x)))
        gc.collect()
        del pending
        self.assert_filled(halo, own, np.pad(x, 1, "wrap"))

    def test_the_owned_cells_go_to_an_array_and_back(self):
        halo = sv.Halo(sv.Grid((6, 7)), sv.Stencil.star(1), B.periodic(), ghosts=2)
        x, u = cells((6, 7)), sv.zeros((6, 7))
        own = ghosted(halo, x)
        sv.copy(halo.of(own), u)
        sv.copy(-u, halo.of(own))
        self.assert_same(own, ghosted(halo, -x))
        self.assertEqual(
            sum(np.prod(box.shape) for box in [halo.interior, *halo.rim]), np.prod(halo.owned.shape)
        )

    def test_an_array_that_is_wrong_on_one_rank_is_an_error_on_all(self):
        halo = sv.Halo(sv.Grid((12,)), sv.Stencil.star(1), B.periodic())
        right = np.zeros(halo.extents)
        for wrong, kind, words in [
            (np.zeros(99), ValueError, "is 99, but rank 0 owns"),
            (right.tolist(), TypeError, "float is no array"),
            (np.broadcast_to(right, right.shape), ValueError, "cannot be written"),
            (right.astype(object), ValueError, "Python objects"),
            (np.zeros(halo.extents, "f8,i1")["f0"], ValueError, "not aligned"),
            (OnlyDlpack(right.astype(">f8")), ValueError, "__dlpack__ failed"),
        ]:
            with self.subTest(words), self.assertRaisesRegex(kind, words):
                halo.exchange(wrong if sv.rank() == 0 else right)
        self.assertRaisesRegex(TypeError, r"give halo.of\(array\)", sv.exchange, right)
        self.assertRaisesRegex(ValueError, '"sum", "min", "max"', halo.accumulate, right, combine="mean")


class Seams(HaloCase):
    def test_a_vector_turns_over_a_fold_and_over_a_pole(self):
        x, y = cells((8, 6), seed=1), cells((8, 6), seed=2)
        for north, beyond in [
            (B.fold(0, "f"), lambda a: a[::-1, :-3:-1]),
            (B.fold(0, "t"), lambda a: np.roll(a[::-1, -2:-4:-1], 1, 0)),
            (B.pole(0), lambda a: np.roll(a[:, :-3:-1], 4, 0)),
        ]:
            halo = sv.Halo(sv.Grid((8, 6)), sv.Stencil.box(2), [B.periodic(), B.sides(B.constant(0), north)])
            t, u, v = ghosted(halo, x), ghosted(halo, x), ghosted(halo, y)
            halo.exchange(t, sv.vector(halo.of(u), halo.of(v)))
            for own, whole, sign in [(t, x, 1), (u, x, -1), (v, y, -1)]:
                rows = np.hstack([np.zeros((8, 2)), whole, sign * beyond(whole)])
                self.assert_filled(halo, own, np.pad(rows, [(2, 2), (0, 0)], "wrap"))

    def test_synchronize_settles_the_faces_that_lie_on_a_fold(self):
        halo = sv.Halo(sv.Grid((8, 6)), sv.Stencil.box(1), [B.periodic(), B.sides(B.open(), B.fold(0, "f"))])
        x = cells((8, 6))
        top = x[:, -1]
        for twins, row in [("first", np.r_[top[:4], top[3::-1]]), ("average", (top + top[::-1]) / 2)]:
            own = ghosted(halo, x)
            halo.synchronize(halo.of(own).shifted(1, +1), twins=twins)
            self.assert_same(own, ghosted(halo, np.column_stack([x[:, :-1], row])))

    def test_each_face_of_a_cube_sees_its_neighbours(self):
        halo = sv.Halo(sv.Grid((6, 4, 4)), sv.Stencil.star([0, 0, (0, 1)]), B.cubed_sphere())
        x, y = cells((6, 4, 4), seed=1), cells((6, 4, 4), seed=2)
        dx, dy = ghosted(halo, x), ghosted(halo, y)
        sv.exchange(sv.pair(halo.of(dx), halo.of(dy)))
        # Past high y, an odd face has the next face. An even one has the face after that, turned.
        rows = [x[(t + 1) % 6, :, 0] if t % 2 else y[(t + 2) % 6, 0, ::-1] for t in range(6)]
        self.assert_filled(halo, dx, np.concatenate([x, np.array(rows)[..., None]], 2))

    def test_blocks_are_glued_as_the_list_says(self):
        seams = B.seams([sv.Seam((0, 1, "high"), (1, 1, "low"), reversed=[2])])
        halo = sv.Halo(sv.Grid((2, 4, 4)), sv.Stencil.star([0, 1, 0]), seams)
        x = cells((2, 4, 4))
        own, expected = ghosted(halo, x), np.pad(x, [(0, 0), (1, 1), (0, 0)], constant_values=UNSET)
        halo.exchange(own)
        expected[0, -1], expected[1, 0] = x[1, 0, ::-1], x[0, -1, ::-1]
        self.assert_filled(halo, own, expected)

    def test_ghosts_in_a_hole_get_its_constant(self):
        length, start = 3 * sv.ranks() + 2, 3 * sv.rank()
        grid = sv.Grid.adopt(sv.Box([start], [start + 3]), shape=[length])
        halo = sv.Halo(grid, sv.Stencil.offsets([[-1], [1]]), B.periodic(), holes=B.constant(-1))
        x = np.r_[cells(length - 2), -1, -1]
        own = ghosted(halo, x)
        halo.exchange(own)
        self.assert_filled(halo, own, np.pad(x, 1, "wrap"))
        self.assertEqual(
            (grid.is_regular, grid.owner([length - 1]), grid.owner([start])), (False, -1, sv.rank())
        )
