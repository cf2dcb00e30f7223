# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The plan of "make check-long": every suite, at its full length, on each kernel.

for kernel in 6.1 6.12; do
	long=(--env LONG=1 --timeout 1800)
	guest "$kernel" "accuracy ledger rdma" --icount "${long[@]}"
	guest "$kernel" "background" --icount --append init_on_alloc=0
	guest "$kernel" "ledger bytes commands" --cpus 4 "${long[@]}"
	guest "$kernel" "watch rdma-life" --cpus 2 "${long[@]}"
	guest "$kernel" "privacy sampled-cpus" --cpus 2
	guest "$kernel" "torture" --cpus 2 --parallel
	guest "$kernel" "nic offloads" --cpus 1 --nic-speed 100000
	guest "$kernel" "peers udp" --icount --nic-speed 100000
	guest "$kernel" "locality" --icount --nic-speed 100000
	guest "$kernel" "estimate" --icount --nic-speed 100000
	guest "$kernel" "budget exporter limits" --icount "${long[@]}"
	guest "$kernel" "cgroup-v1" --icount
	guest "$kernel" "doctor" --cpus 1 --nic
	guest "$kernel" "doctor-lockdown" --cpus 1 --nic
	guest "$kernel" "self-test" --icount
	guest "$kernel" "self-test-bounds" --cpus 4 --append isolcpus=3
	guest "$kernel" "owners top record" --cpus 2 --writable "$PWD/build/logs" "${long[@]}"
	guest "$kernel" "capacity" --cpus 3 --append isolcpus=2
	guest "$kernel" "sharing trial" --icount --nic-speed 100000 --append init_on_alloc=0
	guest "$kernel" "try" --icount "${long[@]}"
	guest "$kernel" "try-nic" --icount --nic-speed 100000,100000 --append init_on_alloc=0 \
		"${long[@]}"
	guest "$kernel" "topology" --icount --nic-speed 100000,100000,1000
	guest "$kernel" "deferred tunnels drivers" --icount --nic-speed 100000
	guest "$kernel" "drivers" --icount --driver e1000e --iommu
	guest "$kernel" "links" --cpus 1 --nic-speed 100000,100000
	guest "$kernel" "functions" --cpus 1 --driver igb
done
for driver in e1000e vmxnet3 igb; do
	guest 6.12 "drivers" --icount --driver $driver
done
for driver in virtio_net vmxnet3 igb; do
	guest 6.12 "drivers" --icount --driver $driver --iommu
done
for driver in e1000e vmxnet3; do
	guest 6.12 "try-drivers" --icount --driver $driver
done
guest 6.12 "adapter" --cpus 1
guest 6.12 "compat" --cpus 2
guest 6.12-rt "ledger" --icount
guest 6.12-rt "ledger" --cpus 4
guest 6.12-rt "torture" --cpus 2 --parallel
host_and_unit_tests
