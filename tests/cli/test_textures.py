"""Arrays, textures and surfaces, against what an H200 printed."""

import pytest
from harness import marked_line, nvcc, recording, run

MISTAKES = "textures/mistakes.cu"
REFUSED = {
    "anisotropic": "anisotropic filtering is not supported",
    "compared": "tex.grad.1d.v4.f32.f32 is not supported with these operands",
    "compressed": "cudaMallocArray: block-compressed",
    "sparse": "cudaMallocArray: arrays that are sparse",
}
PLANE = "a 2-D image of 8 x 4 texels of 4 bytes"
OUTSIDE = "write of 4 bytes out of the bounds of a surface"


def recorded(program):
    return recording(f"textures/{program}.txt")


def calls(subject):
    return run(nvcc("textures/calls.cpp", "-lcuda"), subject)


def sampling(subject):
    return run(nvcc("textures/sampling.cu", "-arch=compute_90"), subject)


def line_of(stack):
    return next(frame["line"] for frame in stack if frame.get("file", "").endswith(MISTAKES))


@pytest.mark.parametrize("subject", recorded("calls"))
def test_calls_return_what_they_do_on_an_h200(subject):
    result = calls(subject)
    assert result.stdout == recorded("calls")[subject]
    assert result.report["status"] == 0


@pytest.mark.parametrize("subject", [s for s in recorded("sampling") if s != "gradients"])
def test_instructions_give_the_bits_that_they_do_on_an_h200(subject):
    result = sampling(subject)
    assert result.stdout == recorded("sampling")[subject]
    if subject == "mismatches":
        assert {f["message"][-16:] for f in result.findings} == {"of another shape"}
    else:
        assert (result.status, result.findings) == (0, [])


def test_gradients_choose_a_level_within_2_256ths_of_an_h200():
    ours, theirs = (
        [int(word) for word in text.split() if not word.endswith(":")]
        for text in (sampling("gradients").stdout, recorded("sampling")["gradients"])
    )
    errors = [abs(a - b) for a, b in zip(ours, theirs, strict=True)]
    assert max(errors) <= 2
    assert errors.count(0) >= 0.98 * len(errors)


@pytest.mark.parametrize("subject", [s for s in recorded("mistakes") if s not in REFUSED])
def test_without_the_check_a_mistake_ends_as_on_an_h200(subject):
    result = run("--check", "none", nvcc(MISTAKES), subject)
    assert (result.status, result.stdout) == (0, recorded("mistakes")[subject])


# subject: the marks of its line and of those related to it, its threads, message and detail
FINDINGS = {
    "null": ("sample", 1, "use of a texture object that was never created", "the handle is 0"),
    "unknown": (
        "sample",
        1,
        "use of a texture object that was never created",
        "the handle is 12345",
    ),
    "null-surface": (
        "paint",
        1,
        "use of a surface object that was never created",
        "the handle is 0",
    ),
    "destroyed": (
        "sample created destroyed",
        1,
        "use of a texture object that was destroyed",
        PLANE,
    ),
    "freed": ("sample allocated freed", 1, "use of a texture whose memory was freed", PLANE),
    "column": ("paint allocated", 2, OUTSIDE, f"at byte 32 of row 0 in {PLANE}"),
    "row": ("paint allocated", 8, OUTSIDE, f"at byte 0 of row -1 in {PLANE}"),
    "layer": (
        "paint_layer allocated",
        1,
        OUTSIDE,
        f"at byte 0 of row 0 of layer 4294967295 in {PLANE}",
    ),
    "far-layer": (
        "paint_layer allocated",
        1,
        OUTSIDE,
        f"at byte 0 of row 0 of layer 65536 in {PLANE}",
    ),
    "deep-layer": (
        "paint_layer",
        1,
        OUTSIDE,
        "at byte 0 of row 0 of slice 0 of layer 3 in a 3-D image of 8 x 4 x 3 texels of 4 bytes",
    ),
    "misaligned": (
        "paint allocated",
        3,
        "misaligned write of 4 bytes in a surface, whose x counts bytes",
        f"at byte 1 of row 0 in {PLANE}",
    ),
    "shape": ("fetch", 1, "indexed access to a texture of another shape", f"it is {PLANE}"),
    "surface-shape": (
        "paint_line",
        1,
        "1-D access to a surface of another shape",
        f"it is {PLANE}",
    ),
    "surface-as-texture": ("sample", 1, "use of a surface object as a texture", PLANE),
    "texture-as-surface": ("paint created", 1, "use of a texture object as a surface", PLANE),
    "overstated": (
        "fetch",
        1,
        "read of 4 bytes out of bounds",
        "16 bytes past the end of 64 bytes",
    ),
    "leak": ("allocated", 1, "a CUDA array is never freed", "128 bytes"),
}


@pytest.mark.parametrize("subject", FINDINGS)
def test_a_mistake_makes_one_finding(subject):
    marks, *expected = FINDINGS[subject]
    (found,) = run(nvcc(MISTAKES), subject).findings
    assert [found["count"], found["message"], found["detail"]] == expected
    stacks = [found["stack"], *(related["stack"] for related in found.get("related", []))]
    lines = [marked_line(MISTAKES, mark) for mark in marks.split()]
    assert [line_of(stack) for stack in stacks[: len(lines)]] == lines


def test_the_clean_twin_has_no_finding():
    result = run(nvcc(MISTAKES), "none")
    assert (result.status, result.findings, result.report["launches"]) == (0, [], 2)


def test_a_reset_sweeps_arrays_up_as_leaks():
    found = run(nvcc(MISTAKES), "reset").findings
    assert {line_of(f["stack"]): f["detail"] for f in found} == {
        marked_line(MISTAKES, "allocated"): "128 bytes, left for cudaDeviceReset",
        marked_line(MISTAKES, "swept"): "67108864 bytes, left for cudaDeviceReset",
    }


def test_an_unbound_reference_is_named():
    (found,) = [f for f in calls("driver-unbound").findings if f["kind"] != "leak"]
    assert found["message"] == "use of a texture reference that is not bound"
    assert found["detail"] == "nothing is bound to image"


@pytest.mark.parametrize("subject", REFUSED)
def test_what_we_lack_stops_the_run(subject):
    result = run(nvcc(MISTAKES), subject)
    assert (result.status, result.stdout) == (125, "")
    assert REFUSED[subject] in result.stderr
