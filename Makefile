BUILD ?= build
JOBS ?= $(shell nproc)
# For each function that clang-tidy's analyzer walks; this is its own default.
ANALYZER_STEPS ?= 225000

BUILD_PACKAGES = gcc libc6-dev cmake pkg-config libelf-dev libdw-dev libzstd-dev liblz4-dev \
                 libiberty-dev libjansson-dev libpcre2-dev libzip-dev zlib1g-dev libedit2
TEST_PACKAGES = libcmocka-dev python3-pytest python3-jsonschema
BENCH_PACKAGES = python3 time pocl-opencl-icd ocl-icd-opencl-dev

.PHONY: all demo test test-gpu tidy bench bench-gpu clean

all:
	@test -f $(BUILD)/Makefile || cmake -S . -B $(BUILD) -G "Unix Makefiles" $(CMAKE_FLAGS)
	@cmake --build $(BUILD) -j $(JOBS) -- --no-print-directory

# The example has a bug, and status 66 says that Warpglass found it.
demo:
	@tools/install-packages $(BUILD_PACKAGES)
	@$(MAKE) --no-print-directory all
	cd examples && "$(abspath $(BUILD))/warpglass" run "$(abspath $(BUILD))/examples/squares" \
	    squares.ptx; test $$? -eq 66

# Configuring again finds the test tools, if they have only just been installed.
test:
	@tools/install-packages $(BUILD_PACKAGES) $(TEST_PACKAGES)
	@cmake -S . -B $(BUILD) -G "Unix Makefiles" $(CMAKE_FLAGS) >/dev/null
	@$(MAKE) --no-print-directory all
	@cd $(BUILD) && ctest -j $(JOBS) --output-on-failure --no-tests=error
	@awk -F '[][]|: ' '/^SKIPPED/ { skipped[$$NF] += $$2 } \
	    END { for (why in skipped) print skipped[why], "tests were skipped:", why }' \
	    $(BUILD)/Testing/Temporary/LastTest.log

# On a machine with a GPU. The tests of Triton, CuPy and PyTorch need them in this Python.
PYTHON ?= python3
test-gpu: all
	WARPGLASS_BUILD="$(abspath $(BUILD))" WARPGLASS_TEST_GPU=1 $(PYTHON) -m pytest -q -rs \
	    tests/cli/test_gpu.py tests/cli/test_gpu_rewriting.py tests/cli/hardware_gpu.py

# One file a process: the analyzer remembers va_start by an address that is stale in the next file,
# and then takes some other function for it. With huge pages it is a little faster.
tidy: all
	@git ls-files -z '*.c' | GLIBC_TUNABLES=glibc.malloc.hugetlb=1 xargs -0 -n 1 -P $(JOBS) \
	    clang-tidy -p $(BUILD) --quiet --extra-arg=-fno-caret-diagnostics \
	    $(addprefix --extra-arg=,-Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_STEPS))

# PARTS names those to run; docs/benchmarks.md lists them.
bench:
	@tools/install-packages $(BUILD_PACKAGES) $(BENCH_PACKAGES)
	@$(MAKE) --no-print-directory all
	python3 bench/run.py $(BUILD) $(PARTS)

bench-gpu: all
	$(PYTHON) bench/on_gpu.py $(BUILD)

clean:
	rm -rf $(BUILD)
