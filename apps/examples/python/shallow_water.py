"""A mound of water that spreads in a closed, rotating basin, on Arakawa's C grid."""

import numpy as np
from runner import Field, main

# In units in which a cell's width and the depth at rest are 1.
GRAVITY = 1.0
CORIOLIS = 0.01
DT = 0.3


def start(n: int) -> tuple[Field, ...]:
    x, y = (np.mgrid[:n, :n] + 0.5) / n
    return (
        1 + 0.1 * np.exp(-50 * ((x - 0.4) ** 2 + (y - 0.5) ** 2)),
        np.zeros((n + 1, n)),
        np.zeros((n, n + 1)),
    )


def between_four(a: Field) -> Field:
    return 0.25 * (a[:-1, :-1] + a[1:, :-1] + a[:-1, 1:] + a[1:, 1:])


def step(h: Field, u: Field, v: Field) -> None:
    u[1:-1, :] += DT * (CORIOLIS * between_four(v) - GRAVITY * np.diff(h, axis=0))
    v[:, 1:-1] -= DT * (CORIOLIS * between_four(u) + GRAVITY * np.diff(h, axis=1))

    # Water crosses each face with the depth of the cell that it leaves, and does not cross the shore.
    inner_u, inner_v = u[1:-1, :], v[:, 1:-1]
    flux_x = np.pad(inner_u * np.where(inner_u > 0, h[:-1, :], h[1:, :]), ((1, 1), (0, 0)))
    flux_y = np.pad(inner_v * np.where(inner_v > 0, h[:, :-1], h[:, 1:]), ((0, 0), (1, 1)))
    h -= DT * (np.diff(flux_x, axis=0) + np.diff(flux_y, axis=1))


if __name__ == "__main__":
    main(start, step, __doc__)
