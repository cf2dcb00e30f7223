#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Checks that the workers of WireGuard and IPsec count as tunnel encryption. Run it with --icount and
# a NIC. A tunnel's far end is a namespace in the guest, which is reached through the peer.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

NEAR=192.0.2.2 FAR=192.0.2.3

far() {
	ip netns exec far "$@"
}

add_far_end() {
	peer bash -c 'cd /proc/sys/net/ipv4; echo 0 | tee conf/{all,tap0}/send_redirects; echo 1 >ip_forward' >/dev/null
	defer peer bash -c 'echo 0 >/proc/sys/net/ipv4/ip_forward'
	ip netns add far
	defer ip netns delete far
	ip link add far0 link eth0 netns far type macvlan mode private
	ip -n far -batch - <<-END
		address add $FAR/32 dev far0
		link set far0 up
		route add default via 192.0.2.1 dev far0 onlink
	END
	ip route add $FAR via 192.0.2.1
	defer ip route delete $FAR
}

# measure_transfer ADDRESS SIZE [OPTION...]: the far end downloads from this address.
measure_transfer() {
	iperf3 -s -i 0 >/dev/null &
	disown
	wait_until bash -c 'ss -Hltn "sport = 5201" | grep -q .'
	far iperf3 -c "$1" -R -i 0 -n 128K >/dev/null
	# Loading modules and attaching hooks leave work for kernel threads, which is not the tunnel's.
	sleep 1
	measure "${@:3}" -- ip netns exec far iperf3 -c "$1" -R -i 0 -n "$2"
	echo "busy_ns=$(value 'ledger_ns - time_ns_idle')" | add_facts
	note "gamma $(value gamma); net_tunnel $(value 'percent(time_ns_net_tunnel / busy_ns)') and" \
		"kernel $(value 'percent(time_ns_kernel / busy_ns)') of the busy time"
}

add_wireguard() {
	wg genkey | tee near.key | wg pubkey >near.pub
	wg genkey | tee far.key | wg pubkey >far.pub
	ip link add wg0 up type wireguard
	defer ip link delete wg0
	ip -n far link add wg0 up type wireguard
	defer ip -n far link delete wg0
	wg set wg0 listen-port 5555 private-key near.key peer "$(<far.pub)" allowed-ips 10.6.0.3/32
	far wg set wg0 private-key far.key peer "$(<near.pub)" endpoint $NEAR:5555 allowed-ips 10.6.0.2/32
	ip address add 10.6.0.2/24 dev wg0
	ip -n far address add 10.6.0.3/24 dev wg0
}

test_wireguard_is_tunnel_encryption() {
	add_wireguard
	# Starting the client takes as long as a megabyte does, and is application time.
	SAMPLING='' measure_transfer 10.6.0.2 24M --by process
	expect 'gamma < 0.2' 'time_ns_net_tunnel > 0.3 * busy_ns' 'time_ns_kernel < 0.05 * busy_ns' \
		'warns("tunnel")' 'offloads_tls_standing == "no_use"'
	expect_json '([.rows[].time_ns.net_tunnel] | add) == .time_ns.net_tunnel' report.json
}

# add_ipsec ALGORITHM KEY_BYTES
add_ipsec() {
	local key

	key=0x$(printf "%0$((2 * $2))d" 1)
	# shellcheck disable=SC2016 # for the inner shell
	defer sh -c 'for n in "" "-n far"; do ip $n xfrm policy flush; ip $n xfrm state flush; done'
	xfrm_commands $NEAR $FAR "$1" "$key" | ip -batch -
	xfrm_commands $FAR $NEAR "$1" "$key" | ip -n far -batch -
}

# xfrm_commands LOCAL REMOTE ALGORITHM KEY
xfrm_commands() {
	cat <<-END
		xfrm state add src $1 dst $2 proto esp spi 1 aead $3 $4 128
		xfrm state add src $2 dst $1 proto esp spi 1 aead $3 $4 128
		xfrm policy add src $1 dst $2 dir out tmpl proto esp
		xfrm policy add src $2 dst $1 dir in tmpl proto esp
	END
}

test_ipsec_under_pcrypt_is_tunnel_encryption() {
	use-cipher aead 'pcrypt(rfc4309(ccm_base(ctr(aes-generic),cbcmac(aes-generic))))'
	add_ipsec 'rfc4309(ccm(aes))' 19
	measure_transfer $NEAR 1M
	# pcrypt has one work item for each CPU. While those are busy, it encrypts in the caller.
	expect 'time_ns_net_tunnel > 5 * time_ns_kernel' 'time_ns_kernel < 0.03 * busy_ns'
}

expect_cryptd_in_tunnel() {
	use-cipher aead 'cryptd(rfc7539esp(chacha20-generic,poly1305-generic))'
	add_ipsec 'rfc7539esp(chacha20,poly1305)' 36
	measure_transfer $NEAR 2M "$@"
	expect 'time_ns_net_tunnel > 0.2 * busy_ns' 'time_ns_kernel < 0.02 * busy_ns'
}

test_ipsec_under_cryptd_is_tunnel_encryption() { expect_cryptd_in_tunnel; }

# A qdisc's timer fires every 80 µs, so it interrupts most requests before their completion shows
# whose they are.
test_interrupted_cryptd_requests_are_tunnel_encryption() {
	modprobe dummy numdummies=0
	ip link add paced up type dummy
	defer ip link delete paced
	ip address add 198.51.100.1/24 dev paced
	tc qdisc add dev paced root tbf rate 10mbit burst 100 limit 1m
	datagrams send 198.51.100.2 9 58 1000000 0 >/dev/null &
	defer kill $!
	disown
	expect_cryptd_in_tunnel --by process
	expect_json '([.rows[].time_ns.net_tunnel] | add) == .time_ns.net_tunnel' report.json
}

test_cryptd_is_not_overhead_when_it_works_for_others() {
	modprobe esp4
	use-cipher skcipher 'cryptd(ecb(aes-generic))' 1
	measure -- use-cipher skcipher 'cryptd(ecb(aes-generic))' 200
	expect 'hooks_xfrm_input_resume_live == "true"' 'time_ns_kernel > 200 * 4096' 'time_ns_net_tunnel == 0'
}

# The kernel's self-test of cryptd's AEAD wrapper fails with a warning, which would stop the guest.
notests=/sys/module/cryptomgr/parameters/notests
[ ! -e $notests ] || set_for_test $notests Y
add_far_end
watch_throughout
run_tests
