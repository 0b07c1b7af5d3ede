"""A pulse that meets a wall with two slits, by leapfrog steps of the wave equation."""

import numpy as np
from runner import Field, main

COURANT = 0.5


def start(n: int) -> tuple[Field, ...]:
    x, y = np.mgrid[:n, :n] / n
    wall = (np.abs(x - 0.5) < 0.04) & (np.abs(np.abs(y - 0.5) - 0.1) > 0.04)
    wall[[0, -1], :] = wall[:, [0, -1]] = True
    pulse = np.exp(-80 * ((x - 0.3) ** 2 + (y - 0.5) ** 2))
    return pulse, pulse.copy(), wall


def step(u: Field, old: Field, wall: Field) -> tuple[Field, ...]:
    laplacian = np.roll(u, 1, 0) + np.roll(u, -1, 0) + np.roll(u, 1, 1) + np.roll(u, -1, 1) - 4 * u
    new = 2 * u - old + COURANT**2 * laplacian
    new[wall] = 0
    return new, u


if __name__ == "__main__":
    main(start, step, __doc__)
