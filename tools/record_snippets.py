#!/usr/bin/env python3
"""Runs a table of PTX snippets, on a GPU or under `warpglass run`, and prints their results.

    tools/record_snippets.py TABLE

A row is `[DECLARATIONS ::: ]STATEMENTS => RESULT`; add one without its result. The result is what
thread 1 leaves in %v and %w, and a checksum of what all threads do. KERNEL has the other names.
"""

import ctypes
import struct
import sys
import zlib
from pathlib import Path

THREADS = 64
SCRATCH = 64  # bytes for each thread, in global and in shared memory
KERNEL = """.version 8.8
.target sm_90
.address_size 64
.shared .align 16 .b8 sh[4096];
DECLARATIONS
.visible .entry test(.param .u64 memory, .param .align 8 .b8 given[8])
{
    .reg .pred %p<4>, %odd;
    .reg .b8 %b<4>;
    .reg .b16 %h<4>;
    .reg .b32 %r<8>, %t, %x, %s, %v;
    .reg .b64 %d<4>, %y, %g, %w;
    .reg .b128 %q<2>;
    mov.u32 %t, %tid.x;
    and.b32 %v, %t, 1;
    setp.ne.u32 %odd, %v, 0;
    mad.lo.u32 %x, %t, 0x9e3779b1, 0x5a4b3c2d; // mixed bits, as in %y
    mul.wide.u32 %y, %x, 0xfedcba97;
    ld.param.u64 %g, [memory];
    mad.wide.u32 %g, %t, 64, %g; // its scratch memories, which start with %y
    mov.u32 %s, sh;
    mad.lo.u32 %s, %t, 64, %s;
    st.global.v2.u64 [%g], {%y, 0};
    st.shared.v2.u64 [%s], {%y, 0};
    mov.u32 %v, 0;
    mov.u64 %w, 0;
    bar.sync 0;
    STATEMENTS
    st.global.u32 [%g + 48], %v;
    st.global.u64 [%g + 56], %w;
}
"""


def module_of(snippet: str) -> str:
    declarations, _, statements = snippet.rpartition(" ::: ")
    return KERNEL.replace("DECLARATIONS", declarations).replace("STATEMENTS", statements)


class Device:
    def __init__(self) -> None:
        self.driver = ctypes.CDLL("libcuda.so.1")
        self.memory = ctypes.c_uint64()
        self.size = ctypes.c_size_t(THREADS * SCRATCH)
        context = ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxSetCurrent", context)
        self.call("cuMemAlloc_v2", ctypes.byref(self.memory), self.size)

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self.driver, name)(*arguments):
            raise RuntimeError(f"{name} failed with {status}")

    def run(self, snippet: str) -> str:
        module, kernel = ctypes.c_void_p(), ctypes.c_void_p()
        given = ctypes.c_uint64(0x8899AABBCCDDEEFF)
        parameters = (ctypes.c_void_p * 2)(*map(ctypes.addressof, (self.memory, given)))
        scratch = ctypes.create_string_buffer(self.size.value)
        self.call("cuModuleLoadData", ctypes.byref(module), module_of(snippet).encode())
        self.call("cuModuleGetFunction", ctypes.byref(kernel), module, b"test")
        self.call("cuMemsetD8_v2", self.memory, 0, self.size)
        self.call("cuLaunchKernel", kernel, 1, 1, 1, THREADS, 1, 1, 0, None, parameters, None)
        self.call("cuMemcpyDtoH_v2", scratch, self.memory, self.size)
        self.call("cuModuleUnload", module)
        v, w = struct.unpack_from("<QQ", scratch, SCRATCH + 48)
        return f"{v:x} {w:x} {zlib.crc32(scratch.raw):08x}"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    device = Device()
    for row in Path(sys.argv[1]).read_text().splitlines():
        snippet = row.partition(" => ")[0]
        is_snippet = row and not row.startswith("#")
        print(f"{snippet} => {device.run(snippet)}" if is_snippet else row, flush=True)
    device.call("cuMemFree_v2", device.memory)


if __name__ == "__main__":
    main()
