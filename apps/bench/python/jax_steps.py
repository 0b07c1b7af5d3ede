"""The examples' steps for `jax.jit`. Each takes its arrays, and gives the next state of the first ones."""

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


def lattice_boltzmann_step(f: Field, solid: Field) -> tuple[Field, ...]:
    f = jnp.stack([jnp.roll(f[i], (int(lbm.CY[i]), int(lbm.CX[i])), (0, 1)) for i in range(9)])
    rho = sum(f)
    ux = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) / rho
    uy = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) / rho
    bounced = jnp.stack([f[i] for i in lbm.OPPOSITE])
    return (jnp.where(solid, bounced, f + lbm.OMEGA * (lbm.equilibrium(rho, ux, uy) - f)),)


def euler_step(rho: Field, mx: Field, my: Field, energy: Field, t: Field) -> tuple[Field, ...]:
    dx = 1 / len(rho)
    u, v = mx / rho, my / rho
    p = (euler.GAMMA - 1) * (energy - 0.5 * (mx * u + my * v))
    sound = jnp.sqrt(euler.GAMMA * p / rho)
    speeds = jnp.abs(u) + sound, jnp.abs(v) + sound
    dt = euler.CFL * dx / jnp.max(jnp.maximum(*speeds))

    def outflow(q: Field, flux: Field, axis: int) -> Field:
        fastest = jnp.maximum(speeds[axis], jnp.roll(speeds[axis], -1, axis))
        through = 0.5 * (flux + jnp.roll(flux, -1, axis) - fastest * (jnp.roll(q, -1, axis) - q))
        return through - jnp.roll(through, 1, axis)

    laws = [(rho, mx, my), (mx, mx * u + p, mx * v), (my, my * u, my * v + p)]
    laws.append((energy, (energy + p) * u, (energy + p) * v))
    return (*(q - dt / dx * (outflow(q, fx, 0) + outflow(q, fy, 1)) for q, fx, fy in laws), t + dt)


def slits_step(u: Field, old: Field, wall: Field) -> tuple[Field, ...]:
    laplacian = jnp.roll(u, 1, 0) + jnp.roll(u, -1, 0) + jnp.roll(u, 1, 1) + jnp.roll(u, -1, 1) - 4 * u
    return jnp.where(wall, 0, 2 * u - old + slits.COURANT**2 * laplacian), u


def cavity_step(u: Field, v: Field, p: Field) -> tuple[Field, ...]:
    h = 1 / (len(u) - 1)
    dt = min(0.2 * cavity.REYNOLDS * h**2, 0.1 * h)

    def moved(a: Field) -> Field:
        diffusion = (cavity.neighbours(a) - 4 * a[INNER]) * (1 / (cavity.REYNOLDS * h**2))
        change = dt * (diffusion - u[INNER] * cavity.d_dx(a, h) - v[INNER] * cavity.d_dy(a, h))
        return a.at[INNER].set(a[INNER] + change)

    u, v = moved(u), moved(v)
    source = (cavity.d_dx(u, h) + cavity.d_dy(v, h)) * (h**2 / dt)

    def sweep(_: int, p: Field) -> Field:
        p = p.at[INNER].set(0.25 * (cavity.neighbours(p) - source))
        p = p.at[0, :].set(p[1, :])
        p = p.at[-1, :].set(p[-2, :])
        return p.at[:, 0].set(p[:, 1]).at[:, -1].set(0)

    p = lax.fori_loop(0, cavity.SWEEPS, sweep, p)
    u = u.at[INNER].set(u[INNER] - dt * cavity.d_dx(p, h)).at[:, -1].set(1)
    return u, v.at[INNER].set(v[INNER] - dt * cavity.d_dy(p, h)), p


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
