#!/usr/bin/env python3
"""Write the inputs that come from seed.cu. Needs nvcc and binutils."""

import re
import struct
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def run(*command: str | Path, folder: Path) -> None:
    subprocess.run(command, check=True, cwd=folder)


def assemble(ptx: str, section: str) -> bytes:
    """A debug section as dwarf.c takes it, with each label as one of that file's four names."""
    match = re.search(rf"\.section\s+\.debug_{section}\s*{{(.*?)}}", ptx, re.DOTALL)
    content = b""
    for bits, values in re.findall(r"\.b(\d+) (.*)", match[1] if match else ""):
        for value in values.split(","):
            offset = re.search(r"(?:^|\+)(-?\d+)$", value.strip())
            number = int(offset[1]) if offset else 0
            if bits == "64" and value[0] in "$_":
                number += (1 + len(content) % 4) << 32
            content += (number % (1 << int(bits))).to_bytes(int(bits) // 8, "little")
    return struct.pack("<H", len(content)) + content


def compile_ptx(name: str, *flags: str, folder: Path) -> str:
    """Without comments, and without this checkout's path."""
    run("nvcc", "-ptx", "-arch=sm_75", *flags, HERE / "seed.cu", "-o", name, folder=folder)
    text = re.sub(r"\s*//.*", "", (folder / name).read_text()).replace(str(HERE), "/src")
    (folder / name).write_text(text)
    return text


def make_seeds(folder: Path) -> dict[str, bytes]:
    lines = compile_ptx("lines.ptx", "-lineinfo", folder=folder)
    debug = compile_ptx("debug.ptx", "-G", folder=folder)
    run("ptxas", "-arch=sm_90", "-lineinfo", "lines.ptx", "-o", "sm_90.cubin", folder=folder)
    run("ptxas", "-arch=sm_75", "-c", "lines.ptx", "-o", "sm_75.cubin", folder=folder)
    images = ["--image3=kind=elf,sm=75,file=sm_75.cubin", "--image3=kind=ptx,sm=75,file=lines.ptx"]
    for name, mode in (("zstd", "size"), ("lz4", "speed")):
        options = ["--compress-all", f"--compress-mode={mode}"]
        run("fatbinary", f"--create={name}.fatbin", *options, *images, folder=folder)
    binary = ["-I", "binary", "-O", "elf64-x86-64", "--strip-all"]
    rename = ["--rename-section", ".data=.nv_fatbin"]
    run("objcopy", *binary, *rename, "zstd.fatbin", "a-member-with-a-long-name.o", folder=folder)
    run("ar", "rcSD", "library.a", "a-member-with-a-long-name.o", folder=folder)
    dump = ["-I", "elf64-little", "--dump-section", ".debug_line=sm_90.lines"]
    run("objcopy", *dump, "sm_90.cubin", "copy", folder=folder)

    files = ["cubin/sm_90.cubin", "cubin/sm_75.cubin", "lines/sm_90.lines"]
    files += ["fatbin/zstd.fatbin", "fatbin/lz4.fatbin", "fatbin/library.a"]
    sections = b"".join(assemble(debug, name) for name in ("info", "abbrev", "loc", "ranges"))
    for path in map(bytes, (HERE, folder)):
        sections = sections.replace(path, b"/" * len(path))  # offsets must stay
    return {name: (folder / Path(name).name).read_bytes() for name in files} | {
        "ptx/lines.ptx": lines.encode(),
        "dwarf/sections": sections,
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in make_seeds(Path(scratch)).items():
            (HERE / "inputs" / name).write_bytes(content)
