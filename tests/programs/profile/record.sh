#!/bin/sh
# On a machine with an H100 whose counters are open: record.sh FILE
# Writes what Nsight Compute counts in each kernel of traffic.cu, as lines of KERNEL METRIC VALUE.
# All that it printed is kept in FILE.log.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
result=$1
program=$(mktemp -d)/traffic
nvcc -std=c++17 -arch=sm_90 -lineinfo "$here/traffic.cu" -o "$program"

hardware=
for op in ld st; do
    hardware=$hardware,l1tex__t_sectors_pipe_lsu_mem_global_op_$op.sum
    hardware=$hardware,l1tex__t_requests_pipe_lsu_mem_global_op_$op.sum
    hardware=$hardware,l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_$op.sum
    hardware=$hardware,l1tex__data_pipe_lsu_wavefronts_mem_shared_op_$op.sum
    hardware=$hardware,smsp__inst_executed_op_shared_$op.sum
done

measure() {
    ncu --clock-control none --page raw --print-units base "$@" "$program" ||
        echo "ncu $1 failed" >&2
}

# The hardware's conflicts include lost arbitration. The source counters follow from addresses alone.
{
    measure --metrics "${hardware#,}"
    measure --section SourceCounters
} >"$result.log"

{
    echo "# $(nvidia-smi --query-gpu=name --format=csv,noheader | head -n 1)"
    echo "# Nsight Compute $(ncu --version | tail -n 1)"
    awk '/, Context [0-9]+, Stream / { kernel = $1; sub(/\(.*/, "", kernel) }
         $1 ~ /^l1tex__(t|data)_.*sum$|_op_shared_.*sum$|^memory_l1_wavefronts_shared/ {
             gsub(/,/, "", $NF); print kernel, $1, $NF }' "$result.log" | sort
} >"$result"
grep -q '^matmul ' "$result" || { cat "$result.log" >&2; exit 1; }
