# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The plan of "make check", which must fit in CI's time limit. The longest jobs come first, so that
# parallel jobs finish at about the same time.

export QUICK=1

guest 6.12 "ledger bytes commands" --cpus 4
guest 6.1 "ledger bytes torture" --cpus 2
guest 6.12 "watch privacy torture" --cpus 2
guest 6.12 "owners top record" --cpus 2
guest 6.12 "accuracy rdma try" --icount
guest 6.12 "budget exporter self-test" --icount
guest 6.12 "sharing" --icount --nic-speed 100000
guest 6.12 "topology" --icount --nic-speed 100000,100000,1000
guest 6.12 "nic offloads" --cpus 1 --nic-speed 100000
guest 6.12 "peers udp" --icount --nic-speed 100000
guest 6.12 "drivers" --icount --driver e1000e --iommu
guest 6.12 "doctor" --cpus 1 --nic
guest 6.12 "doctor-lockdown" --cpus 1 --nic
guest 6.12 "adapter" --cpus 1
guest 6.12 "compat" --cpus 2
guest 6.12-rt "ledger" --icount
host_and_unit_tests
