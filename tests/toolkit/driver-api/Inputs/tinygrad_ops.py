"""tinygrad, unchanged, agrees with NumPy. With the argument "overrun", one of its kernels leaves its buffer instead."""

import sys

import numpy as np
from tinygrad import Device, Tensor, TinyJit, dtypes

assert Device.DEFAULT == "CUDA"
random = np.random.default_rng(1)
a, b = random.standard_normal((2, 16, 32), dtype=np.float32)
p = np.abs(a) + 0.5
i, j = random.integers(1, 99, (2, 16, 32), dtype=np.int32)
A, B, P, I, J = (Tensor(array).realize() for array in (a, b, p, i, j))  # noqa: E741
H = Tensor((i % 8).astype(np.float16)).realize()

if sys.argv[1:] == ["overrun"]:
    short = Tensor.from_blob(Tensor(a[0]).realize().uop.buffer._buf.value, (33,), dtype=dtypes.float32)
    (short + 1).numpy()


def softmax(x):
    return np.exp(x) / np.exp(x).sum(1, keepdims=True)


def windows(x, size):
    return np.lib.stride_tricks.sliding_window_view(x, (size, size))


cases = {
    "add": (A + B, a + b),
    "subtract": (A - B, a - b),
    "multiply": (A * B, a * b),
    "divide": (A / P, a / p),
    "power": (P**B, p**b),
    "negate": (-A, -a),
    "abs": (A.abs(), np.abs(a)),
    "sign": (A.sign(), np.sign(a)),
    "floor": (A.floor(), np.floor(a)),
    "round": (A.round(), np.round(a)),
    "sqrt": (P.sqrt(), np.sqrt(p)),
    "exp": (A.exp(), np.exp(a)),
    "log": (P.log(), np.log(p)),
    "sin": (A.sin(), np.sin(a)),
    "cos": (A.cos(), np.cos(a)),
    "atan": (A.atan(), np.arctan(a)),
    "tanh": (A.tanh(), np.tanh(a)),
    "sigmoid": (A.sigmoid(), 1 / (1 + np.exp(-a))),
    "relu": (A.relu(), np.maximum(a, 0)),
    "clip": (A.clip(-0.5, 0.5), a.clip(-0.5, 0.5)),
    "minimum": (A.minimum(B), np.minimum(a, b)),
    "less": (A < B, a < b),
    "where": ((A > 0).where(B, P), np.where(a > 0, b, p)),
    "quotient": (I // J, i // j),
    "remainder": (I % J, i % j),
    "xor": (I ^ J, i ^ j),
    "shift": (I << 3, i << 3),
    "to bytes": (I.cast(dtypes.uint8) * 7, i.astype(np.uint8) * 7),
    "to long": (I.cast(dtypes.int64) << 40, i.astype(np.int64) << 40),
    "to double": (A.double() / 3, a.astype(np.float64) / 3),
    "to half": (A.half() * B.half(), a.astype(np.float16) * b.astype(np.float16)),
    "to bfloat": (I.cast(dtypes.bfloat16).contiguous().float(), i),
    "bitcast": (A.bitcast(dtypes.int32) >> 23, a.view(np.int32) >> 23),
    "sum": (A.sum(), a.sum()),
    "sum of rows": (A.sum(1), a.sum(1)),
    "max": (A.max(0), a.max(0)),
    "product": (P.prod(0), p.prod(0)),
    "deviation": (A.std(), a.std(ddof=1)),
    "argmax": (A.argmax(1), a.argmax(1)),
    "any": ((A > 2).any(1), (a > 2).any(1)),
    "cumsum": (I.cumsum(1), i.cumsum(1)),
    "softmax": (A.softmax(1), softmax(a)),
    "transpose": (A.T, a.T),
    "flip": (A.flip(1), a[:, ::-1]),
    "slice": (A[3:11:2, 5:], a[3:11:2, 5:]),
    "pad": (A.pad(((1, 2), (3, 4))), np.pad(a, ((1, 2), (3, 4)))),
    "concatenate": (A.cat(B), np.concatenate([a, b])),
    "triangle": (A.triu(), np.triu(a)),
    "gather": (A[I[0] % 16], a[i[0] % 16]),
    "matmul": (A @ B.T, a @ b.T),
    "half matmul": (H.matmul(H.T, dtype=dtypes.float32), (i % 8) @ (i % 8).T),
    "convolution": (A[None, None].conv2d(B[None, None, :3, :3])[0, 0], (windows(a, 3) * b[:3, :3]).sum((2, 3))),
    "pooling": (A[None, None].max_pool2d()[0, 0], windows(a, 2)[::2, ::2].max((2, 3))),
}
for name, (seen, expected) in cases.items():
    np.testing.assert_allclose(seen.numpy(), expected, rtol=1e-4, atol=1e-5, err_msg=name)

# From its third call on, this is a graph whose input is replaced.
twice_then_sum = TinyJit(lambda x: (x * 2).contiguous().sum(1).realize())
for array in i, j, i + j, i - j:
    np.testing.assert_equal(twice_then_sum(Tensor(array).realize()).numpy(), 2 * array.sum(1))
print(len(cases), "operations agree")
