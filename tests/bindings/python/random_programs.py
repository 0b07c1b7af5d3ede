"""Writes random NumPy steps, as source text that can be shown when one fails."""

import random

import numpy as np
from support import cells

DTYPES = ["float64", "float64", "float64", "float32", "int64", "int32"]


class Writer:
    """Tries each statement on NumPy as it is written, which gives the shapes and the types for the next."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.seed = seed
        shape = self.random.choice(
            [(40,), (7, 9), (12, 5), (36, 34), (4, 5, 6), (34, 33, 3), (3, 34, 33), (2, 1, 7)]
        )
        self.arrays = [
            cells(shape, self.random.choice(DTYPES), [seed, i]) for i in range(self.random.randint(1, 3))
        ]
        self.arguments = [f"a{i}" for i in range(len(self.arrays))]
        self.constants = {"np": np}
        self.variables = {name: array.copy() for name, array in zip(self.arguments, self.arrays, strict=True)}
        self.lines = []

    def pick(self, *choices):
        return self.random.choice(choices)

    def value(self, text):
        return eval(text, {**self.constants, **self.variables})

    def constant(self, values):
        name = f"c{len(self.constants)}"
        self.constants[name] = values
        return name

    def variable(self):
        names = list(self.variables)
        return self.pick(*names, *names[-2:], *self.arguments)

    def like(self, shape, dtype):
        """Something that can be broadcast to the shape, and whose type has no more than its kind."""
        names = [name for name, x in self.variables.items() if x.shape == shape]
        if names and self.random.random() < 0.7:
            name = self.pick(*names)
            if self.random.random() < 0.6:
                name = f"np.roll({name}, {self.pick(1, -1, 2)}, {self.random.randrange(len(shape))})"
            return name if self.value(name).dtype == dtype else f"np.clip({name}, -99, 99).astype('{dtype}')"
        if not shape or self.random.random() < 0.5:
            return str(self.pick(2, -3, 0.5, 1.25) if dtype.kind == "f" else self.pick(2, -3, 5))
        profile = [self.pick(1, n, n) for n in shape][self.random.randrange(len(shape)) :]
        return self.constant(cells(profile, dtype, [self.seed, len(self.constants)]))

    def range_in(self, n):
        start, stop = self.pick("", "", 1, 2, -3, n // 2), self.pick("", "", -1, -2, n // 2 + 1, n + 3)
        step = self.pick("", "", "", "", 2, 3, -1, -2)
        return f"{stop}:{start}:{step}" if step and step < 0 else f"{start}:{stop}:{step}"

    def key(self, shape, with_list=False):
        items = [
            self.pick(":", self.range_in(n), self.range_in(n), self.random.randrange(-n, n)) for n in shape
        ]
        if with_list:
            count = self.random.randint(1, 4)
            for axis in self.random.sample(range(len(shape)), self.pick(1, 1, min(2, len(shape)))):
                items[axis] = [self.random.randrange(-shape[axis], shape[axis]) for _ in range(count)]
        if self.random.random() < 0.3:
            first = self.random.randint(0, len(items))
            lists = [item for item in items[first : first + 1] if isinstance(item, list)]
            items[first : first + 1] = ["...", *lists]
        if self.random.random() < 0.2:
            items.insert(self.random.randint(0, len(items)), None)
        return ", ".join(map(str, items))

    def arithmetic(self, name, x):
        other, third = self.like(x.shape, x.dtype), self.like(x.shape, x.dtype)
        return self.pick(
            *[f"{name} {sign} {other}" for sign in "++--*"],
            f"{other} - {name} * {third}",
            f"{name} / (abs({other}) + 1)",
            f"{name} {self.pick('//', '%')} 3",
            f"np.sqrt(abs({name}) + 0.0)",
            f"(-{name}) ** 2",
            f"np.{self.pick('minimum', 'maximum')}({name}, {other})",
            f"np.where(({name} > {other}) ^ ({name} < 1), {third}, {name})",
            f"np.clip({name}, -2, 3).astype('{self.pick(*DTYPES)}')",
            f"{name} + np.{self.pick('zeros', 'ones')}_like({name})",
        )

    def movement(self, name, x):
        axis = self.random.randrange(-x.ndim, x.ndim)
        widths = [(self.random.randint(0, min(n - 1, 2)), self.random.randint(0, 1)) for n in x.shape]
        # On one axis, the ends of a gradient of order 2 are scalars, which NumPy 1 promotes in another way.
        return self.pick(
            *[f"np.roll({name}, {self.pick(1, -1, 2, -5, 50)}, {axis})"] * 3,
            *[f"{name}[{self.key(x.shape)}]"] * 3,
            f"{name}[{self.key(x.shape, with_list=True)}].copy()",
            f"np.roll({name}, 3)",
            f"np.flip({name}, {axis})",
            f"{name}.transpose({self.random.sample(range(x.ndim), x.ndim)})",
            f"{name}.copy().reshape({self.pick(-1, (x.shape[-1], -1), (1, *x.shape))})",
            f"np.pad({name}, {widths}, '{self.pick('constant', 'edge', 'wrap', 'reflect', 'symmetric')}')",
            f"np.diff({name}, axis={axis})",
            f"np.gradient({name}, 0.5, axis={axis}, edge_order={self.pick(1, 2) if x.ndim > 1 else 1})",
            f"np.concatenate([{name}, 2 * {name}], {axis})",
            f"np.stack([{name}, -{name}], {axis})",
            f"{name} - {name}.{self.pick('min', 'max')}({self.pick(axis, None)}, keepdims=True)",
            f"({name} > 0).sum({axis})",
            f"np.roll(abs({name} + 1), 1, {axis}) - np.max(abs({name} + 1))",
            f"np.where(({name} > 0).{self.pick('any', 'all')}({axis}, keepdims=True), {name}, 1)",
        )

    def assignment(self, name, x):
        sign = self.pick("=", "=", "+=", "-=", "*=")
        if self.random.random() < 0.3:
            first = self.random.randrange(x.ndim)
            last = self.random.randint(first + 1, x.ndim)
            plane = ", ".join(":" if first <= axis < last else "0" for axis in range(x.ndim))
            fixed = self.constant(cells(x.shape[first:last], bool, [self.seed, len(self.constants)]))
            key = ":, " * first + self.pick(fixed, f"{name}[{plane}] > 1")
            value = self.pick("3", f"({name} + {self.like(x.shape, x.dtype)})[{key}]", f"2 * {name}[{key}]")
            return f"{name}[{key}] {sign} {value}"
        key = self.key(x.shape, with_list=self.random.random() < 0.25)
        part = self.value(f"{name}[{key}]")
        moved = f"np.roll({name}, 1, {self.random.randrange(x.ndim)})[{key}]"
        return f"{name}[{key}] {sign} {self.pick(self.like(part.shape, x.dtype), moved)}"

    def add_statement(self):
        name = self.variable()
        x = self.variables[name]
        try:
            if self.random.random() < 0.35:
                line = self.assignment(name, x)
                exec(line, {**self.constants, **self.variables})
            else:
                text = self.pick(self.arithmetic, self.movement)(name, x)
                result = self.value(text)
                if not (0 < result.ndim < 5 and 0 < result.size < 20_000):
                    return
                line = f"x{len(self.lines)} = {text}"
                self.variables[f"x{len(self.lines)}"] = result
        except (ValueError, IndexError):  # NumPy refuses it, as it does a gradient of one cell
            return
        self.lines.append(line)

    def program(self):
        """The source, the step, and its arguments. Each variable that it makes is written to an argument."""
        length = self.random.randint(3, 12)
        while len(self.lines) < length:
            self.add_statement()
        made = [name for name in self.variables if name not in self.arguments]
        kept = self.random.sample(made, min(len(made), 3))
        lines = [*self.lines, *[f"out_{name}[...] = {name}" for name in kept]]
        if self.random.random() < 0.5:
            states = []
            for array in self.arrays:
                names = [
                    n for n, x in self.variables.items() if (x.shape, x.dtype) == (array.shape, array.dtype)
                ]
                states.append(self.pick(*names[-3:]))
            lines.append(f"return {', '.join(states)},")
        names = ", ".join([*self.arguments, *[f"out_{name}" for name in kept]])
        source = "\n    ".join([f"def step({names}):", *lines])
        exec(source, self.constants)
        outputs = [np.zeros(self.variables[name].shape, self.variables[name].dtype) for name in kept]
        return source, self.constants["step"], self.arrays + outputs
