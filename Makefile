BUILD ?= build
JOBS ?= $(shell nproc)
# The version that CI runs is in .ci/requirements.txt.
CLANG_TIDY ?= clang-tidy
# For each function that clang-tidy's analyzer walks; this is its own default.
ANALYZER_STEPS ?= 225000
ANALYZER_OPTIONS = max-nodes=$(ANALYZER_STEPS),graph-trim-interval=0

PYTEST ?= $(or $(shell command -v pytest-3),pytest)

BUILD_PACKAGES = gcc libc6-dev cmake pkg-config libdw-dev libzstd-dev liblz4-dev \
                 libiberty-dev libjansson-dev libpcre2-dev libzip-dev zlib1g-dev libedit2
TEST_PACKAGES = libcmocka-dev python3-pytest python3-jsonschema
BENCH_PACKAGES = python3 time pocl-opencl-icd ocl-icd-opencl-dev

.PHONY: all configure demo test-packages test test-threads test-gpu tidy fuzz bench bench-gpu clean

all: configure
	@cmake --build $(BUILD) -j $(JOBS) -- --no-print-directory

configure:
	@test -f $(BUILD)/Makefile || cmake -S . -B $(BUILD) -G "Unix Makefiles" $(CMAKE_FLAGS)

# The example has a bug, and status 66 says that Warpglass found it.
demo:
	@tools/install-packages $(BUILD_PACKAGES)
	@$(MAKE) --no-print-directory all
	cd examples && "$(abspath $(BUILD))/warpglass" run "$(abspath $(BUILD))/examples/squares" \
	    squares.ptx; test $$? -eq 66

test-packages:
	@tools/install-packages $(BUILD_PACKAGES) $(TEST_PACKAGES) $(MORE_PACKAGES)

# Configuring again finds the test tools, if they have only just been installed.
test: test-packages
	@cmake -S . -B $(BUILD) -G "Unix Makefiles" $(CMAKE_FLAGS) >/dev/null
	@$(MAKE) --no-print-directory all
	@cd $(BUILD) && ctest -j $(JOBS) --output-on-failure --no-tests=error
	@awk -F '[][]|: ' '/^SKIPPED/ { skipped[$$NF] += $$2 } \
	    END { for (why in skipped) print skipped[why], "tests were skipped:", why }' \
	    $(BUILD)/Testing/Temporary/LastTest.log

# The CPU's library under ThreadSanitizer, with one vector path. It needs nvcc.
test-threads: all
	@cmake -S . -B $(BUILD)-tsan -G "Unix Makefiles" -DWARPGLASS_WIDE_VECTORS=OFF \
	    -DWARPGLASS_TERSE=ON -DCMAKE_C_FLAGS="-fsanitize=thread -Wno-tsan" >/dev/null
	@cmake --build $(BUILD)-tsan -j $(JOBS) --target warpglass-cpu -- --no-print-directory
	WARPGLASS_BUILD="$(abspath $(BUILD))" WARPGLASS_TSAN_BUILD="$(abspath $(BUILD))-tsan" \
	    $(PYTEST) -q -rs tests/cli/engine_threads.py

# On a machine with a GPU. The tests of Triton, CuPy and PyTorch need them in this Python.
PYTHON ?= python3
test-gpu: all
	WARPGLASS_BUILD="$(abspath $(BUILD))" WARPGLASS_TEST_GPU=1 $(PYTHON) -m pytest -q -rs \
	    tests/cli/test_gpu.py tests/cli/test_gpu_rewriting.py tests/cli/hardware_gpu.py

# One file a process: the analyzer remembers va_start by an address that is stale in the next file,
# and then takes some other function for it. It is faster with huge pages, and if it keeps every node
# of its graph.
tidy: configure
	@git ls-files -z '*.c' | GLIBC_TUNABLES=glibc.malloc.hugetlb=1 xargs -0 -n 1 -P $(JOBS) \
	    "$(CLANG_TIDY)" -p $(BUILD) --quiet --extra-arg=-fno-caret-diagnostics \
	    $(addprefix --extra-arg=,-Xclang -analyzer-config -Xclang $(ANALYZER_OPTIONS))

# libFuzzer on each parser; docs/fuzzing.md says more.
FUZZ_SECONDS ?= 600
fuzz:
	@tools/install-packages $(BUILD_PACKAGES) $(TEST_PACKAGES) clang libclang-rt-dev
	@cmake -S . -B build-fuzz -G "Unix Makefiles" -DCMAKE_C_COMPILER=clang -DWARPGLASS_SANITIZE=ON \
	    -DCMAKE_C_FLAGS=-fsanitize=fuzzer-no-link -DWARPGLASS_FUZZ_SECONDS=$(FUZZ_SECONDS) >/dev/null
	@$(MAKE) --no-print-directory -C build-fuzz -k -j $(JOBS) fuzz

# PARTS names those to run; docs/benchmarks.md lists them.
bench:
	@tools/install-packages $(BUILD_PACKAGES) $(BENCH_PACKAGES)
	@$(MAKE) --no-print-directory all
	python3 bench/run.py $(BUILD) $(PARTS)

bench-gpu: all
	$(PYTHON) bench/on_gpu.py $(BUILD)

clean:
	rm -rf $(BUILD)
