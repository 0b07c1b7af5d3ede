"""The examples' steps for `jax.jit`. Each takes its arrays, and gives the next state of the first ones.

They take slices of padded arrays, which XLA runs faster than rolls and than assignments to parts.
"""

import cavity
import euler
import fdtd
import jax.numpy as jnp
import lattice_boltzmann as lbm
import shallow_water as water
import slits
from jax import lax
from runner import Field

INNER = jnp.s_[1:-1, 1:-1]


def lattice_boltzmann_step(populations: list[Field], solid: Field) -> tuple[Field, ...]:
    """The nine populations are arrays of their own."""
    n = len(solid)
    padded = lax.optimization_barrier([jnp.pad(part, 1, "wrap") for part in populations])
    f = [
        part[1 - cy : 1 - cy + n, 1 - cx : 1 - cx + n]
        for part, cx, cy in zip(padded, lbm.CX, lbm.CY, strict=True)
    ]
    rho = sum(f)
    ux = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) / rho
    uy = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) / rho

    def collided(i: int) -> Field:
        cu = 3 * (lbm.CX[i] * ux + lbm.CY[i] * uy)
        rest = lbm.WEIGHTS[i] * rho * (1 + cu + 0.5 * cu**2 - 1.5 * (ux**2 + uy**2))
        return jnp.where(solid, f[lbm.OPPOSITE[i]], f[i] + lbm.OMEGA * (rest - f[i]))

    return ([collided(i) for i in range(9)],)


def euler_step(rho: Field, mx: Field, my: Field, energy: Field, t: Field) -> tuple[Field, ...]:
    dx = 1 / len(rho)
    rho, mx, my, energy = lax.optimization_barrier([jnp.pad(q, 1, "wrap") for q in (rho, mx, my, energy)])
    u, v = mx / rho, my / rho
    p = (euler.GAMMA - 1) * (energy - 0.5 * (mx * u + my * v))
    sound = jnp.sqrt(euler.GAMMA * p / rho)
    speeds = jnp.abs(u) + sound, jnp.abs(v) + sound
    dt = euler.CFL * dx / jnp.max(jnp.maximum(*speeds))
    sides = (jnp.s_[:-2, 1:-1], jnp.s_[2:, 1:-1]), (jnp.s_[1:-1, :-2], jnp.s_[1:-1, 2:])

    def outflow(q: Field, flux: Field, axis: int) -> Field:
        def through(a: object, b: object) -> Field:
            return 0.5 * (flux[a] + flux[b] - jnp.maximum(speeds[axis][a], speeds[axis][b]) * (q[b] - q[a]))

        return through(INNER, sides[axis][1]) - through(sides[axis][0], INNER)

    laws = [(rho, mx, my), (mx, mx * u + p, mx * v), (my, my * u, my * v + p)]
    laws.append((energy, (energy + p) * u, (energy + p) * v))
    return (*(q[INNER] - dt / dx * (outflow(q, fx, 0) + outflow(q, fy, 1)) for q, fx, fy in laws), t + dt)


def slits_step(u: Field, old: Field, wall: Field) -> tuple[Field, ...]:
    laplacian = cavity.neighbours(jnp.pad(u, 1)) - 4 * u  # the rim is all wall
    return jnp.where(wall, 0, 2 * u - old + slits.COURANT**2 * laplacian), u


def cavity_step(u: Field, v: Field, p: Field) -> tuple[Field, ...]:
    h = 1 / (len(u) - 1)
    dt = min(0.2 * cavity.REYNOLDS * h**2, 0.1 * h)

    def moved(a: Field) -> Field:
        diffusion = (cavity.neighbours(a) - 4 * a[INNER]) * (1 / (cavity.REYNOLDS * h**2))
        change = dt * (diffusion - u[INNER] * cavity.d_dx(a, h) - v[INNER] * cavity.d_dy(a, h))
        return a + jnp.pad(change, 1)

    u, v = moved(u), moved(v)
    source = (cavity.d_dx(u, h) + cavity.d_dy(v, h)) * (h**2 / dt)

    def with_walls(inner: Field) -> Field:
        return jnp.pad(jnp.pad(inner, ((1, 1), (1, 0)), "edge"), ((0, 0), (0, 1)))

    # The sweeps carry only the inner cells. Each wall's cell is then the one beside it, or 0.
    i, j = jnp.ogrid[: len(source), : len(source)]

    def sweep(inner: Field) -> Field:
        around = jnp.pad(inner, 1)
        below = jnp.where(i == len(inner) - 1, inner, around[2:, 1:-1])
        above, left = jnp.where(i == 0, inner, around[:-2, 1:-1]), jnp.where(j == 0, inner, around[1:-1, :-2])
        return 0.25 * (below + above + around[1:-1, 2:] + left - source)

    p = with_walls(
        lax.fori_loop(0, cavity.SWEEPS // 2, lambda _, x: sweep(lax.optimization_barrier(sweep(x))), p[INNER])
    )
    u = (u - jnp.pad(dt * cavity.d_dx(p, h), 1)).at[:, -1].set(1)
    return u, v - jnp.pad(dt * cavity.d_dy(p, h), 1), p


def fdtd_step(ez: Field, hx: Field, hy: Field, t: Field, gain: Field) -> tuple[Field, ...]:
    hx = hx - fdtd.COURANT * jnp.diff(ez, axis=1)
    hy = hy + fdtd.COURANT * jnp.diff(ez, axis=0)
    curl = (hy[1:, 1:-1] - hy[:-1, 1:-1]) - (hx[1:-1, 1:] - hx[1:-1, :-1])
    ez = ez + jnp.pad(gain[INNER] * curl, 1)
    return ez.at[len(ez) // 4, len(ez) // 2].add(jnp.sin(2 * jnp.pi / fdtd.PERIOD * (t + 1))), hx, hy, t + 1


def shallow_water_step(h: Field, u: Field, v: Field) -> tuple[Field, ...]:
    rows, columns = ((1, 1), (0, 0)), ((0, 0), (1, 1))
    f, g, dt = water.CORIOLIS, water.GRAVITY, water.DT
    u = u + jnp.pad(dt * (f * water.between_four(v) - g * jnp.diff(h, axis=0)), rows)
    v = v - jnp.pad(dt * (f * water.between_four(u) + g * jnp.diff(h, axis=1)), columns)
    flux_x = jnp.pad(u[1:-1] * jnp.where(u[1:-1] > 0, h[:-1], h[1:]), rows)
    flux_y = jnp.pad(v[:, 1:-1] * jnp.where(v[:, 1:-1] > 0, h[:, :-1], h[:, 1:]), columns)
    return h - dt * (jnp.diff(flux_x, axis=0) + jnp.diff(flux_y, axis=1)), u, v
