#!/bin/sh
# On a machine with an H100: record.sh PROGRAM [SUBJECT...], where PROGRAM is calls.cu for sm_90.
# calls-13.txt has every subject; calls-12.txt has those where CUDA 12.9 differs.
program=$1
shift
for subject in ${*:-$("$program")}; do
    echo "== $subject"
    timeout 20 "$program" "$subject" 2>/dev/null || echo "status $?"
done
