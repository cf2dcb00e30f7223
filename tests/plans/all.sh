# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What "make check-all" adds to tests/run, beside more kernels for its usual suites.

for kernel in $KERNELS 6.12-rt; do
	guest "$kernel" "tracers" --cpus 2
done
guest 6.12-rt "bytes privacy torture" --cpus 2

# 5.10 and arm64 are built without some of these modes.
for kernel in 6.1 6.12 7.x; do
	guest $kernel "modes ledger bytes" --cpus 2 --append "nohz_full=1 preempt=full threadirqs"
	guest $kernel "accuracy" --icount --append "preempt=full threadirqs"
done
