"""The examples in loops for Numba. Each runs an even number of steps in place, in few passes over memory.

Inner loops count from 0 over slices of rows, since Numba vectorises only indices that cannot be negative.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from cavity import REYNOLDS, SWEEPS
from euler import CFL, GAMMA
from fdtd import COURANT, PERIOD
from lattice_boltzmann import CX, CY, OMEGA, OPPOSITE, WEIGHTS
from runner import Field
from shallow_water import CORIOLIS, DT, GRAVITY
from slits import COURANT as WAVE_COURANT

Function = TypeVar("Function", bound=Callable[..., Any])
BACK = np.array(OPPOSITE)


def compiled(function: Function) -> Function:
    return cast(Function, numba.njit(error_model="numpy", cache=False)(function))


@compiled
def lattice_boltzmann(steps: int, f: Field, solid: Field, spare: Field) -> None:
    n = len(solid)
    g, rho, ux, uy = np.empty((9, n)), np.empty(n), np.empty(n), np.empty(n)
    for _ in range(steps):
        for i in range(n):
            for q in range(9):  # pull one row of each velocity into the cache
                source, row = f[q, (i - CY[q]) % n], g[q]
                to, of = row[max(CX[q], 0) :], source[max(-CX[q], 0) :]
                for j in range(n - abs(CX[q])):
                    to[j] = of[j]
                row[0], row[n - 1] = source[-CX[q] % n], source[(n - 1 - CX[q]) % n]
            for j in range(n):
                rho[j] = (
                    g[0, j] + g[1, j] + g[2, j] + g[3, j] + g[4, j] + g[5, j] + g[6, j] + g[7, j] + g[8, j]
                )
            for j in range(n):
                ux[j] = (g[1, j] + g[5, j] + g[8, j] - g[3, j] - g[6, j] - g[7, j]) / rho[j]
            for j in range(n):
                uy[j] = (g[2, j] + g[5, j] + g[6, j] - g[4, j] - g[7, j] - g[8, j]) / rho[j]
            for q in range(9):
                out, own, back, wall = spare[q, i], g[q], g[BACK[q]], solid[i]
                cx, cy, weight = float(CX[q]), float(CY[q]), WEIGHTS[q]
                for j in range(n):
                    cu = 3 * (cx * ux[j] + cy * uy[j])
                    rest = weight * rho[j] * (1 + cu + 0.5 * cu * cu - 1.5 * (ux[j] * ux[j] + uy[j] * uy[j]))
                    relaxed, bounced = own[j] + OMEGA * (rest - own[j]), back[j]
                    out[j] = bounced if wall[j] else relaxed
        f, spare = spare, f


@compiled
def _gas_row(rho: Field, mx: Field, my: Field, energy: Field, w: Field) -> None:
    """Fills `w` with a row's state (0 to 3), fluxes (4 to 11) and speeds (12, 13), and wraps one cell."""
    n = len(rho)
    u, v, p = w[14], w[15], w[16]
    for k, q in enumerate((rho, mx, my, energy)):
        for j in range(n):
            w[k, j] = q[j]
    for j in range(n):
        u[j], v[j] = mx[j] / rho[j], my[j] / rho[j]
    for j in range(n):
        p[j] = (GAMMA - 1) * (energy[j] - 0.5 * (mx[j] * u[j] + my[j] * v[j]))
    for j in range(n):
        sound = np.sqrt(GAMMA * p[j] / rho[j])
        w[12, j], w[13, j] = abs(u[j]) + sound, abs(v[j]) + sound
    for j in range(n):
        w[4, j], w[5, j], w[6, j], w[7, j] = (
            mx[j],
            mx[j] * u[j] + p[j],
            my[j] * u[j],
            (energy[j] + p[j]) * u[j],
        )
    for j in range(n):
        w[8, j], w[9, j], w[10, j], w[11, j] = (
            my[j],
            mx[j] * v[j],
            my[j] * v[j] + p[j],
            (energy[j] + p[j]) * v[j],
        )
    w[:, n] = w[:, 0]


@compiled
def _rusanov(out: Field, q: Field, q2: Field, flux: Field, flux2: Field, speed: Field, speed2: Field) -> None:
    for j in range(len(out)):
        out[j] = 0.5 * (flux[j] + flux2[j] - max(speed[j], speed2[j]) * (q2[j] - q[j]))


@compiled
def _note_speeds(rho: Field, mx: Field, my: Field, energy: Field, fastest: Field) -> None:
    for j in range(len(rho)):
        u, v = mx[j] / rho[j], my[j] / rho[j]
        sound = np.sqrt(GAMMA * ((GAMMA - 1) * (energy[j] - 0.5 * (mx[j] * u + my[j] * v))) / rho[j])
        fastest[j] = max(fastest[j], max(abs(u), abs(v)) + sound)


@compiled
def euler(steps: int, rho: Field, mx: Field, my: Field, energy: Field, t: Field) -> None:
    """One pass a step, in place. Each finished row gives its largest speed for the next step."""
    n = len(rho)
    here, ahead, first = np.zeros((17, n + 8)), np.zeros((17, n + 8)), np.zeros((17, n + 8))
    behind, front, across, fastest = np.empty((4, n)), np.empty((4, n)), np.empty(n + 1), np.zeros(n)
    for i in range(n):
        _note_speeds(rho[i], mx[i], my[i], energy[i], fastest)
    for _ in range(steps):
        dt = CFL * (1 / n) / fastest.max()
        ratio = dt / (1 / n)
        fastest[:] = 0
        _gas_row(rho[0], mx[0], my[0], energy[0], first)
        _gas_row(rho[-1], mx[-1], my[-1], energy[-1], here)
        for i in range(-1, n):
            if i < n - 1:
                _gas_row(rho[i + 1], mx[i + 1], my[i + 1], energy[i + 1], ahead)
            following = ahead if i < n - 1 else first
            for k, q in enumerate((rho, mx, my, energy)):
                _rusanov(
                    front[k], here[k], following[k], here[4 + k], following[4 + k], here[12], following[12]
                )
                if i >= 0:
                    _rusanov(
                        across[1:], here[k], here[k, 1:], here[8 + k], here[8 + k, 1:], here[13], here[13, 1:]
                    )
                    across[0], row = across[n], q[i]
                    for j in range(n):
                        row[j] -= ratio * ((front[k, j] - behind[k, j]) + (across[j + 1] - across[j]))
            if i >= 0:
                _note_speeds(rho[i], mx[i], my[i], energy[i], fastest)
            here, ahead, behind, front = ahead, here, front, behind
        t += dt


@compiled
def slits(steps: int, u: Field, old: Field, wall: Field) -> None:
    n = len(u)
    for _ in range(steps):
        for i in range(1, n - 1):  # the rim is all wall
            above, row, below, out, held = u[i - 1, 1:], u[i], u[i + 1, 1:], old[i, 1:], wall[i, 1:]
            for j in range(n - 2):
                laplacian = above[j] + below[j] + row[j] + row[j + 2] - 4 * row[j + 1]
                new = 2 * row[j + 1] - out[j] + WAVE_COURANT**2 * laplacian
                out[j] = 0 if held[j] else new
            old[i, 0] = old[i, -1] = 0
        old[0] = old[-1] = 0
        u, old = old, u


@compiled
def _advect(out: Field, a: Field, u: Field, v: Field, i: int, h: float, dt: float) -> None:
    above, row, below, own_u, own_v = a[i - 1, 1:], a[i], a[i + 1, 1:], u[i, 1:], v[i, 1:]
    for j in range(len(a) - 2):
        diffusion = (below[j] + above[j] + row[j + 2] + row[j] - 4 * row[j + 1]) * (1 / (REYNOLDS * h**2))
        along_x, along_y = (below[j] - above[j]) * (0.5 / h), (row[j + 2] - row[j]) * (0.5 / h)
        out[j + 1] = row[j + 1] + dt * (diffusion - own_u[j] * along_x - own_v[j] * along_y)
    out[0], out[-1] = row[0], row[-1]


@compiled
def cavity(steps: int, u: Field, v: Field, p: Field, spare: Field) -> None:
    n = len(u)
    h = 1 / (n - 1)
    dt = min(0.2 * REYNOLDS * h**2, 0.1 * h)
    u2, v2, p2, source = spare[0], spare[1], spare[2], spare[3]
    for _ in range(steps):
        u2[0], u2[-1], v2[0], v2[-1] = u[0], u[-1], v[0], v[-1]
        for i in range(1, n):
            if i < n - 1:
                _advect(u2[i], u, u, v, i, h, dt)
                _advect(v2[i], v, u, v, i, h, dt)
            for j in range(n - 2 if i > 1 else 0):
                along_x, along_y = u2[i, j + 1] - u2[i - 2, j + 1], v2[i - 1, j + 2] - v2[i - 1, j]
                source[i - 1, j] = (along_x * (0.5 / h) + along_y * (0.5 / h)) * (h**2 / dt)
        for _ in range(SWEEPS):
            for i in range(1, n - 1):
                above, row, below, out, given = p[i - 1, 1:], p[i], p[i + 1, 1:], p2[i, 1:], source[i]
                for j in range(n - 2):
                    out[j] = 0.25 * (below[j] + above[j] + row[j + 2] + row[j] - given[j])
                p2[i, 0], p2[i, -1] = out[0], 0
            p2[0], p2[-1] = p2[1], p2[-2]
            p, p2 = p2, p
        for i in range(1, n - 1):
            above, row, below, out_u, out_v = p[i - 1, 1:], p[i], p[i + 1, 1:], u2[i, 1:], v2[i, 1:]
            for j in range(n - 2):
                out_u[j] -= dt * ((below[j] - above[j]) * (0.5 / h))
                out_v[j] -= dt * ((row[j + 2] - row[j]) * (0.5 / h))
        u2[:, -1] = 1
        u, u2, v, v2 = u2, u, v2, v


@compiled
def fdtd(steps: int, ez: Field, hx: Field, hy: Field, t: Field, gain: Field) -> None:
    n = len(ez)
    for _ in range(steps):
        for i in range(n):
            e, x = ez[i], hx[i]
            for j in range(n - 1):
                x[j] -= COURANT * (e[j + 1] - e[j])
            if i < n - 1:
                y, below = hy[i], ez[i + 1]
                for j in range(n):
                    y[j] += COURANT * (below[j] - e[j])
            if 0 < i < n - 1:
                out, y, above, g = e[1:], hy[i, 1:], hy[i - 1, 1:], gain[i, 1:]
                for j in range(n - 2):
                    out[j] += g[j] * ((y[j] - above[j]) - (x[j + 1] - x[j]))
        t += 1
        ez[n // 4, n // 2] += np.sin(2 * np.pi / PERIOD * t.item())


@compiled
def shallow_water(steps: int, h: Field, u: Field, v: Field) -> None:
    """One pass a step, in place."""
    n = len(h)
    behind, front, across = np.zeros(n), np.zeros(n), np.zeros(n + 1)
    for _ in range(steps):
        behind[:] = 0
        for i in range(n):
            row, u0, u1, v0 = h[i], u[i], u[i + 1], v[i]
            if i < n - 1:
                below, v1 = h[i + 1], v[i + 1]
                for j in range(n):
                    mean, mine, other = 0.25 * (v0[j] + v1[j] + v0[j + 1] + v1[j + 1]), row[j], below[j]
                    speed = u1[j] + DT * (CORIOLIS * mean - GRAVITY * (other - mine))
                    u1[j], front[j] = speed, speed * (mine if speed > 0 else other)
            else:
                front[:] = 0
            for j in range(n - 1):
                mean, mine, other = 0.25 * (u0[j] + u1[j] + u0[j + 1] + u1[j + 1]), row[j], row[j + 1]
                speed = v0[j + 1] - DT * (CORIOLIS * mean + GRAVITY * (other - mine))
                v0[j + 1], across[j + 1] = speed, speed * (mine if speed > 0 else other)
            for j in range(n):
                row[j] -= DT * ((front[j] - behind[j]) + (across[j + 1] - across[j]))
            behind, front = front, behind
