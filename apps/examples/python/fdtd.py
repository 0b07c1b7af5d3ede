"""An antenna beside a glass rod, by finite differences in time on Yee's staggered grid."""

import numpy as np
from runner import Field, main

COURANT = 0.5
PERIOD = 40  # in steps


def start(n: int) -> tuple[Field, ...]:
    x, y = np.mgrid[:n, :n] / n
    permittivity = np.where((x - 0.6) ** 2 + (y - 0.5) ** 2 < 0.02, 2.25, 1.0)
    ez = 0.01 * np.exp(-40 * ((x - 0.5) ** 2 + (y - 0.5) ** 2))
    return ez, np.zeros((n, n - 1)), np.zeros((n - 1, n)), np.array(0.0), COURANT / permittivity


def step(ez: Field, hx: Field, hy: Field, t: Field, gain: Field) -> None:
    hx -= COURANT * np.diff(ez, axis=1)
    hy += COURANT * np.diff(ez, axis=0)
    curl = (hy[1:, 1:-1] - hy[:-1, 1:-1]) - (hx[1:-1, 1:] - hx[1:-1, :-1])
    ez[1:-1, 1:-1] += gain[1:-1, 1:-1] * curl

    t += 1
    ez[len(ez) // 4, len(ez) // 2] += np.sin(2 * np.pi / PERIOD * t)


if __name__ == "__main__":
    main(start, step, __doc__)
