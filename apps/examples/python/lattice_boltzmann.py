"""Flow past a cylinder, by the lattice Boltzmann method with nine velocities."""

import numpy as np
from runner import Field, main

CX = np.array([0, 1, 0, -1, 0, 1, -1, -1, 1])
CY = np.array([0, 0, 1, 0, -1, 1, 1, -1, -1])
WEIGHTS = np.array([4 / 9] + [1 / 9] * 4 + [1 / 36] * 4)
OPPOSITE = [0, 3, 4, 1, 2, 7, 8, 5, 6]
OMEGA = 1.5


def equilibrium(rho: Field, ux: Field, uy: Field) -> Field:
    cu = 3 * (CX[:, None, None] * ux + CY[:, None, None] * uy)
    return WEIGHTS[:, None, None] * rho * (1 + cu + 0.5 * cu**2 - 1.5 * (ux**2 + uy**2))


def start(n: int) -> tuple[Field, ...]:
    y, x = np.mgrid[:n, :n] / n
    solid = (x - 0.3) ** 2 + (y - 0.5) ** 2 < 0.01
    return equilibrium(np.ones((n, n)), 0.08 + 0 * x, 0.01 * np.sin(2 * np.pi * x)), solid


def step(f: Field, solid: Field) -> None:
    for i in range(9):
        f[i] = np.roll(f[i], (CY[i], CX[i]), axis=(0, 1))
    bounced = f[OPPOSITE][:, solid]

    rho = sum(f)
    ux = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) / rho
    uy = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) / rho
    f += OMEGA * (equilibrium(rho, ux, uy) - f)
    f[:, solid] = bounced


if __name__ == "__main__":
    main(start, step, __doc__)
