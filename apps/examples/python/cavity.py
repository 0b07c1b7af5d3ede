"""Flow in a box with a moving lid, by a projection method with Jacobi sweeps for the pressure."""

import numpy as np
from runner import Field, main

SWEEPS = 20
REYNOLDS = 100


def start(n: int) -> tuple[Field, ...]:
    x, y = np.pi * np.mgrid[:n, :n] / (n - 1)
    # One weak vortex, which is still at the walls.
    return 0.1 * np.sin(x) ** 2 * np.sin(2 * y), -0.1 * np.sin(2 * x) * np.sin(y) ** 2, np.zeros((n, n))


def d_dx(a: Field, h: float) -> Field:
    return (a[2:, 1:-1] - a[:-2, 1:-1]) * (0.5 / h)


def d_dy(a: Field, h: float) -> Field:
    return (a[1:-1, 2:] - a[1:-1, :-2]) * (0.5 / h)


def neighbours(a: Field) -> Field:
    return a[2:, 1:-1] + a[:-2, 1:-1] + a[1:-1, 2:] + a[1:-1, :-2]


def step(u: Field, v: Field, p: Field) -> None:
    h = 1 / (len(u) - 1)
    dt = min(0.2 * REYNOLDS * h**2, 0.1 * h)
    inner = np.s_[1:-1, 1:-1]

    def tendency(a: Field) -> Field:
        diffusion = (neighbours(a) - 4 * a[inner]) * (1 / (REYNOLDS * h**2))
        return diffusion - u[inner] * d_dx(a, h) - v[inner] * d_dy(a, h)

    du, dv = tendency(u), tendency(v)
    u[inner] += dt * du
    v[inner] += dt * dv

    source = (d_dx(u, h) + d_dy(v, h)) * (h**2 / dt)
    for _ in range(SWEEPS):
        p[inner] = 0.25 * (neighbours(p) - source)
        p[0, :], p[-1, :], p[:, 0] = p[1, :], p[-2, :], p[:, 1]
        p[:, -1] = 0

    u[inner] -= dt * d_dx(p, h)
    v[inner] -= dt * d_dy(p, h)
    u[:, -1] = 1


if __name__ == "__main__":
    main(start, step, __doc__)
