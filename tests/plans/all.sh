# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The guests of "make check-all": the long ones on more kernels, and these.

# shellcheck source=tests/plans/long.sh
. tests/plans/long.sh

for kernel in $KERNELS 6.12-rt; do
	guest "$kernel" "tracers" --cpus 2
done
guest 6.12-rt "bytes privacy torture" --cpus 2

# 5.10 and arm64 are built without some of these modes.
for kernel in 6.1 6.12 7.x; do
	guest $kernel "modes ledger bytes" --cpus 2 --append "nohz_full=1 preempt=full threadirqs"
	guest $kernel "accuracy" --icount --append "preempt=full threadirqs"
done
