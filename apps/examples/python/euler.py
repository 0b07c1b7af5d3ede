"""A shear layer in an ideal gas, by finite volumes with Rusanov's flux and a CFL time step."""

import numpy as np
from runner import Field, main

GAMMA = 1.4
CFL = 0.4


def start(n: int) -> tuple[Field, ...]:
    x, y = (np.mgrid[:n, :n] + 0.5) / n
    band = np.abs(y - 0.5) < 0.25
    rho, u, v = 1.0 + band, band - 0.5, 0.05 * np.sin(4 * np.pi * x)
    return rho, rho * u, rho * v, 2.5 / (GAMMA - 1) + 0.5 * rho * (u**2 + v**2), np.array(0.0)


def net_outflow(q: Field, flux: Field, speed: Field, axis: int) -> Field:
    """What leaves each cell through its two faces on one axis."""
    fastest = np.maximum(speed, np.roll(speed, -1, axis))
    through = 0.5 * (flux + np.roll(flux, -1, axis) - fastest * (np.roll(q, -1, axis) - q))
    return through - np.roll(through, 1, axis)


def step(rho: Field, mx: Field, my: Field, energy: Field, t: Field) -> tuple[Field, ...]:
    dx = 1 / len(rho)
    u, v = mx / rho, my / rho
    p = (GAMMA - 1) * (energy - 0.5 * (mx * u + my * v))
    sound = np.sqrt(GAMMA * p / rho)
    speed_x, speed_y = np.abs(u) + sound, np.abs(v) + sound
    dt = CFL * dx / np.max(np.maximum(speed_x, speed_y))

    def advanced(q: Field, flux_x: Field, flux_y: Field) -> Field:
        return q - dt / dx * (net_outflow(q, flux_x, speed_x, 0) + net_outflow(q, flux_y, speed_y, 1))

    return (
        advanced(rho, mx, my),
        advanced(mx, mx * u + p, mx * v),
        advanced(my, my * u, my * v + p),
        advanced(energy, (energy + p) * u, (energy + p) * v),
        t + dt,
    )


if __name__ == "__main__":
    main(start, step, __doc__)
