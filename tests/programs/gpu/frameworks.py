"""frameworks.py SUBJECT [over]: runs a kernel of one framework; with "over", past its array."""

import sys

COUNT = 1000
REACH = 1 << 22 if len(sys.argv) > 2 else 0


def with_triton():
    import torch
    import triton
    import triton.language as tl

    @triton.jit
    def double(source, target, count, reach, BLOCK: tl.constexpr):  # noqa: N803
        at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
        values = tl.load(source + at, mask=at < count)
        tl.store(target + at + reach, 2 * values, mask=at < count)  # triton

    @triton.jit
    def multiply(left, right, product, side, BLOCK: tl.constexpr):  # noqa: N803
        rows = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
        columns = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
        total = tl.zeros((BLOCK, BLOCK), tl.float32)
        for start in range(0, side, BLOCK):
            inner = start + tl.arange(0, BLOCK)
            first = tl.load(left + rows[:, None] * side + inner[None, :])
            total += tl.dot(first, tl.load(right + inner[:, None] * side + columns[None, :]))
        tl.store(product + rows[:, None] * side + columns[None, :], total)

    source = torch.arange(COUNT, device="cuda", dtype=torch.float32)
    target = torch.zeros_like(source)
    double[(4,)](source, target, COUNT, REACH, BLOCK=256)  # triton launched
    square = (torch.arange(256 * 256, device="cuda").reshape(256, 256) % 7).half()
    product = torch.empty(256, 256, device="cuda")
    multiply[(8, 8)](square, square, product, 256, BLOCK=32)
    print(target.sum().item(), torch.equal(product, square.float() @ square.float()))


def with_cupy():
    import cupy

    kernel = cupy.RawKernel(
        """extern "C" __global__ void double_up(float *values, int reach) {
            float value = values[threadIdx.x];
            values[threadIdx.x + reach] = 2 * value;
        }""",
        "double_up",
    )
    values = cupy.arange(COUNT, dtype=cupy.float32)
    kernel((1,), (COUNT,), (values, cupy.int32(REACH and 100)))  # cupy launched
    print(values.sum(), cupy.sort(values)[-1], cupy.cumsum(values)[9], (values > 5).nonzero()[0][0])


def with_torch():
    import torch
    from torch import nn

    torch.manual_seed(1)
    torch.backends.cudnn.deterministic = True
    layers = [nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.GELU(), nn.Flatten(), nn.Linear(1568, 10)]
    model = nn.Sequential(*layers).cuda()
    optimiser = torch.optim.AdamW(model.parameters())
    images = torch.randn(32, 3, 16, 16, device="cuda")
    labels = torch.randint(10, (32,), device="cuda")
    for _ in range(3):
        optimiser.zero_grad()
        loss = nn.functional.cross_entropy(model(images), labels)
        loss.backward()
        optimiser.step()
        print(loss.item().hex())


{"triton": with_triton, "cupy": with_cupy, "torch": with_torch}[sys.argv[1]]()
