#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Checks that services which share a CPU and a NIC are each charged their own cost. Run it with
# --icount.
# shellcheck source=tests/guest/owners-lib.sh
. "$(dirname "$0")/owners-lib.sh"

# A small file on one connection takes one packet each way, whatever else is running. With large
# files, the peer's timing changes the number of acknowledgements, and so the real cost of nginx.
test_a_cpu_hog_is_not_charged_for_the_network_time_of_nginx() {
	local load=(peer wrk -t 1 -c 1 -d 3s http://192.0.2.2/small)

	(in_cgroup web start-nginx)
	peer wrk -t 1 -c 1 -d 1s http://192.0.2.2/small >/dev/null
	measure --cgroup web -- "${load[@]}"
	mv facts alone
	cpu_hog &
	measure --by cgroup -- "${load[@]}"
	kill "$(</run/nginx/pid)"
	wait_until test ! -e /run/nginx/pid
	add_facts_as alone_ <alone
	expect_rows_add_up
	add_row /web web_
	add_row /hog hog_
	echo "stolen=$(value '(hog_time_ns_net_rx + hog_time_ns_net_tx + hog_time_ns_net_irq) / (o_ns_per_byte * payload_bytes_per_s * interval_s)')" | add_facts
	note "the hog's share of o: $(value 'percent(stolen)'); nginx's gamma against its own alone:" \
		"$(value 'percent(web_gamma / alone_gamma - 1)'); the host's: $(value 'percent(gamma / alone_gamma - 1)')"
	expect 'hog_cpu_utilization > 0.1' 'stolen < 0.02' \
		'rel_error(web_gamma, alone_gamma) < 0.1' \
		'web_time_ns_net_irq > 0.8 * time_ns_net_irq' 'warns("bystanders")' \
		'web_sigma > 0'
}

# serve small|large...: runs those services, each with a fixed number of requests.
serve() {
	local -A size=([small]=200 [large]=200000) port=([small]=7001 [large]=7002) count=([small]=2000 [large]=100)
	local name asks=

	for name; do
		(in_cgroup "$name" service server 192.0.2.2 "${port[$name]}" "${size[$name]}" >/dev/null) &
		asks+="$workloads/service client 192.0.2.2 ${port[$name]} ${size[$name]} ${count[$name]} & "
	done
	peer bash -c "$asks wait" >/dev/null
	wait
}
export -f serve

test_two_services_cost_the_same_together_as_alone() {
	local name

	for name in small large; do
		measure --by cgroup -- bash -c "serve $name"
		add_row /$name
		echo "${name}_alone=$(value row_o_ns_per_byte)" >>alone
	done
	measure --by cgroup -- bash -c 'serve small large'
	add_facts <alone
	for name in small large; do
		add_row /$name ${name}_
		note "$name: o is $(value "sprintf(\"%.3g\", ${name}_o_ns_per_byte)") a byte; against its own alone:" \
			"$(value "percent(${name}_o_ns_per_byte / ${name}_alone - 1)")"
		expect "rel_error(${name}_o_ns_per_byte, ${name}_alone) < 0.15"
	done
}

watch_throughout --by cgroup
slow test_two_services_cost_the_same_together_as_alone
run_tests
