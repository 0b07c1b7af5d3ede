"""The models in plain NumPy, each from its textbook form."""

import itertools

import numpy as np


def at(x, *offsets):
    """x at that offset from each cell, on a torus."""
    return np.roll(x, [-k for k in offsets], range(x.ndim))


def gaussian(n, axes):
    x = (np.arange(n) + 0.5) * 10 / n - 5
    return np.exp(-sum(c**2 for c in np.meshgrid(*[x] * axes, indexing="ij")))


def heat(t, steps, periodic):
    """No heat flows to a cell that is NaN."""
    inside = (slice(None) if periodic else slice(1, -1),) * t.ndim
    t = t.astype(float)
    for _ in range(steps):
        flows = sum(np.nan_to_num(np.roll(t, k, axis) - t) for axis in range(t.ndim) for k in (-1, 1))
        t[inside] += flows[inside] / (2 * t.ndim + 0.1)
    return t


def life(cells, steps):
    for _ in range(steps):
        count = sum(at(cells, i, j) for i in (-1, 0, 1) for j in (-1, 0, 1)) - cells
        cells = ((count == 3) | ((count == 2) & (cells == 1))).astype(np.uint8)
    return cells


def shallow_water(n, steps, dx, dt, amplitude, alpha):
    i, j = np.indices((n, n))
    d = 2 * np.pi / n
    psi = amplitude * np.sin((i + 0.5) * d) * np.sin((j + 0.5) * d)
    p = 50000 + (np.pi * amplitude / (n * dx)) ** 2 * (np.cos(2 * i * d) + np.cos(2 * j * d))
    now = old = np.array([-(at(psi, 0, 1) - psi) / dx, (at(psi, 1, 0) - psi) / dx, p])
    for step in range(steps):
        u, v, p = now
        fu, fv = (p + at(p, -1, 0)) * u / 2, (p + at(p, 0, -1)) * v / 2
        z = 4 * (v - at(v, -1, 0) - u + at(u, 0, -1)) / dx / (p + at(p, -1, 0) + at(p, 0, -1) + at(p, -1, -1))
        h = p + (u**2 + at(u, 1, 0) ** 2 + v**2 + at(v, 0, 1) ** 2) / 4
        du = (z + at(z, 0, 1)) * (fv + at(fv, -1, 0) + at(fv, 0, 1) + at(fv, -1, 1)) / 8
        dv = -(z + at(z, 1, 0)) * (fu + at(fu, 1, 0) + at(fu, 0, -1) + at(fu, 1, -1)) / 8
        dp = -(at(fu, 1, 0) - fu + at(fv, 0, 1) - fv) / dx
        rates = np.array([du - (h - at(h, -1, 0)) / dx, dv - (h - at(h, 0, -1)) / dx, dp])
        new = old + (2 * dt if step else dt) * rates
        old, now = (now + alpha * (new - 2 * now + old) if step else now), new
    return dict(zip("uvp", now, strict=True))


def cavity(n, steps, reynolds, lid):
    """Pushes each population to its neighbour, or back off a wall."""
    moves = list(itertools.product((-1, 0, 1), repeat=2))
    weights = [(4 / 9, 1 / 9, 1 / 36)[abs(cy) + abs(cx)] for cy, cx in moves]
    f = np.array([np.full((n, n), w) for w in weights])
    y, x = np.indices((n, n))
    for _ in range(steps):
        pushed = np.empty_like(f)
        for q, (cy, cx) in enumerate(moves):
            free = (0 <= y + cy) & (y + cy < n) & (0 <= x + cx) & (x + cx < n)
            pushed[q, y[free] + cy, x[free] + cx] = f[q][free]
            pushed[8 - q][~free] = (f[q] - 6 * weights[q] * cx * lid * (y + cy == n))[~free]
        density = pushed.sum(0)
        v, u = np.tensordot(np.transpose(moves), pushed, 1) / density
        for q, (cy, cx) in enumerate(moves):
            c = cx * u + cy * v
            equilibrium = weights[q] * density * (1 + 3 * c + 4.5 * c**2 - 1.5 * (u**2 + v**2))
            f[q] = pushed[q] + (equilibrium - pushed[q]) / (0.5 + 3 * lid * n / reynolds)
    return {"u": u / lid, "v": v / lid, "density": density}


def multigrid(n, cycles, smoother):
    def apply(weights, x):
        offsets = itertools.product((-1, 0, 1), repeat=3)
        return sum(weights[np.count_nonzero(offset)] * at(x, *offset) for offset in offsets)

    def prolong(e):
        fine = np.zeros([2 * len(e)] * 3)
        fine[1::2, 1::2, 1::2] = e
        return apply((1, 1 / 2, 1 / 4, 1 / 8), fine)

    poisson = (-8 / 3, 0, 1 / 6, 1 / 12)
    order = np.argsort([314159265 * pow(5**13, m + 1, 2**46) % 2**46 for m in range(n**3)])
    v = np.zeros((n, n, n))
    v.flat[order[:10]], v.flat[order[-10:]] = -1, 1
    u = np.zeros_like(v)
    for _ in range(cycles):
        levels = [v - apply(poisson, u)]
        while len(levels[-1]) > 2:
            levels.append(apply((1 / 2, 1 / 4, 1 / 8, 1 / 16), levels[-1])[1::2, 1::2, 1::2])
        e = apply(smoother, levels.pop())
        for r in reversed(levels[1:]):
            e = prolong(e)
            e += apply(smoother, r - apply(poisson, e))
        u += prolong(e)
        u += apply(smoother, v - apply(poisson, u))
    return {"u": u, "r": v - apply(poisson, u)}


def wave(n, steps, layer, speeds, spacing, dt, frequency, sources):
    """The pressure after each step. The memory variables cover the whole cube, and `speeds` is along y."""
    offsets = np.arange(-4, 5)
    taylor = np.linalg.inv(np.vander(offsets, increasing=True).astype(float))

    def derivative(x, axis, order):
        matrix = sum(order * taylor[order, k + 4] * np.eye(n, k=k) for k in offsets) / spacing**order
        return np.moveaxis(np.tensordot(matrix, x, (1, axis)), 0, axis)

    cell = np.arange(n)
    depth = np.maximum(layer - np.minimum(cell, n - 1 - cell), 0) / max(layer, 1)
    damping = 3 * speeds.max() * np.log(1e5) / (2 * max(layer, 1) * spacing) * depth**2
    rate = damping + np.pi * frequency * (1 - depth)
    decay = np.exp(-rate * dt)
    gain = damping / rate * (decay - 1)
    p, old = np.zeros((2, n, n, n))
    psi, zeta = np.zeros((2, 3, n, n, n))
    history = []
    for step in range(steps):
        right = np.zeros_like(p)
        for axis in range(3):
            a, b = (np.expand_dims(c, [k for k in range(3) if k != axis]) for c in (gain, decay))
            psi[axis] = b * psi[axis] + a * derivative(p, axis, 1)
            stretched = derivative(p, axis, 2) + derivative(psi[axis], axis, 1)
            zeta[axis] = b * zeta[axis] + a * stretched
            right += stretched + zeta[axis]
        np.add.at(right, tuple(np.transpose(sources)), ricker(step * dt, frequency) / spacing**3)
        p, old = 2 * p - old + (dt * speeds[:, None]) ** 2 * right, p
        history.append(p)
    return np.array(history)


def ricker(time, frequency):
    square = (np.pi * (frequency * time - 1.25)) ** 2
    return (1 - 2 * square) * np.exp(-square)


def channel(height, length, steps, diameter, speed, viscosity):
    """Pushes each population to its neighbour, or back. Returns the fields and the next push's force."""
    moves = np.array(list(itertools.product((-1, 0, 1), repeat=2)))
    weights = np.array([(4 / 9, 1 / 9, 1 / 36)[abs(cy) + abs(cx)] for cy, cx in moves])
    y, x = np.indices((height, length))
    solid = np.hypot(y + 0.5 - height * 20 / 41, x + 0.5 - height * 20 / 41) < diameter / 2

    def parabola(row):
        return speed * (1 - (2 * (row + 0.5) / height - 1) ** 2)

    def equilibrium(density, v, u):
        c = np.tensordot(moves, [v, u], 1)
        return weights[:, None, None] * (density + 3 * c + 4.5 * c**2 - 1.5 * (u**2 + v**2))

    def push(f):
        pushed, force = np.empty_like(f), np.zeros(2)
        for q, (cy, cx) in enumerate(moves):
            wall = (y + cy < 0) | (y + cy >= height) | (x + cx < 0)
            hits = np.roll(solid, (-cy, -cx), (0, 1)) & ~solid
            free = ~(wall | hits | solid) & (x + cx < length)
            pushed[q, y[free] + cy, x[free] + cx] = f[q][free]
            if cx < 0:
                rows = np.arange(max(cy, 0), height + min(cy, 0))
                pushed[q, rows, -1] = f[q, rows - cy, -1] + weights[q] * (1 - f[:, rows, -1].sum(0))
            back = f[q] + 6 * weights[q] * parabola(y + cy / 2) * (x + cx < 0)
            pushed[8 - q][wall | hits | solid] = back[wall | hits | solid]
            force += 2 * moves[q] * f[q][hits].sum()
        return pushed, force

    even = 3 * viscosity + 0.5
    odd = 1 / 1.6
    f = equilibrium(1, 0 * y, parabola(y) * ~solid)
    for _ in range(steps):
        f = push(f)[0]
        excess = f - equilibrium(f.sum(0), *np.tensordot(moves.T, f, 1))
        f -= (excess + excess[::-1]) / (2 * even) + (excess - excess[::-1]) / (2 * odd)
    v, u = np.tensordot(moves.T, f, 1)
    fields = {"u": u, "v": v, "density": f.sum(0), "speed": np.hypot(u, v)}
    return {name: np.where(solid, np.nan, field) for name, field in fields.items()}, push(f)[1]
