#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Services that share one CPU and one NIC each get their own cost. This uses the instruction clock.
# shellcheck source=tests/guest/owners-lib.sh
. "$(dirname "$0")/owners-lib.sh"

# A small file on one connection is one packet each way in any company. With large files the number
# of acknowledgements follows the peer's timing, and so does nginx's real cost.
test_a_hog_gets_none_of_nginx_s_network_time() {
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
	expect 'hog_cpu_utilization > 0.1' 'stolen < 0.02' 'rel_error(web_gamma, alone_gamma) < 0.1' \
		'web_time_ns_net_irq > 0.8 * time_ns_net_irq' 'warns("bystanders")' 'web_sigma > 0'
}

# serve NAME...: the small and the large service, each asked for as much in any company.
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

test_two_services_get_the_cost_that_each_has_alone() {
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
slow test_two_services_get_the_cost_that_each_has_alone
run_tests
