# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The plan of "make check-all": the long plan and these guests. Keep Documentation/kernels.md in
# step.

# shellcheck source=tests/plans/long.sh
. tests/plans/long.sh

guest 5.10 "ledger bytes owners privacy rdma-life" --cpus 2
guest 7.x "ledger bytes owners watch rdma-life" --cpus 2
guest 6.1-arm64 "ledger privacy" --cpus 2
guest 6.12-arm64 "ledger bytes owners privacy" --cpus 2 --env QUICK=1
guest 6.12 "tracers" --cpus 2
guest 6.1 "modes tracers" --cpus 2 --append "nohz_full=1 preempt=full threadirqs"
