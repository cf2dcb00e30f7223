#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests the sampler and the offload catalogue over a virtio NIC. "make validate" checks the accuracy
# of the predictions.
# shellcheck source=tests/guest/owners-lib.sh
. "$(dirname "$0")/owners-lib.sh"
# shellcheck source=tests/exporter-lib.sh
. "$root/tests/exporter-lib.sh"

SAMPLING=''
download=(peer wrk -t 1 -c 8 -d 3s http://192.0.2.2/large)

# The carrier is left out, because it settles up to a second after the guest has booted.
settings() {
	ethtool -k eth0
	ip -j link | jq 'map(.flags -= ["NO-CARRIER"] | del(.operstate))'
}

test_tso_is_recommended_only_while_it_is_off() {
	defer ethtool -K eth0 tso on
	ethtool -K eth0 tso off
	settings >before
	measure --calibrate -- "${download[@]}"
	settings | diff before -
	expect 'o_parts_ns_per_byte_segmentation > 0' \
		'offloads_tso_benefit_low > 0.05' 'offloads_gro_standing == "in_place"' \
		'offloads_tso_needs == "setting" && offloads_tso_validated == "true"' \
		'offloads_tls_standing == "no_use" && offloads_toe_validated == "false"' \
		'calibration_sendfile_ns_per_call > 0 && calibration_gro_ns_per_frame > 0' \
		'offloads_iommu_passthrough_standing == "no_use" && offloads_notrack_standing == "no_use"' \
		'offloads_flow_steering_standing == "no_use" && offloads_ktls_sendfile_standing == "no_use"' \
		'offloads_coalescing_standing != "unknown"' '!warns("packets_inferred")'

	# The suggested command must work as printed, and a recording must keep the sampled
	# breakdown.
	eval "$(value try_first)"
	eval "$(value offloads_tso_undo_command)"
	settings | diff before -
	eval "$(value try_first)"
	run 0 laws record --budget 100 -o file -- "${download[@]}"
	run 0 laws file --offload TSO --html page --verbose
	expect_text out 'Overhead by work: .* Already in use: .*TSO.* About TSO: It is already on'
	expect_text page 'Every change by itself.*a full TCP engine'

	# Without TSO, sendfile has so small a share of the time that it may get no sample.
	laws file --json | flatten-json >facts
	expect 'a_parts_ns_per_byte_splice > 0' 'offloads_sendfile_standing == "in_place"'
}

test_time_in_a_compression_library_is_identified() {
	exchange bulk 1000000000 >/dev/null &
	measure -- peer wrk -t 1 -c 2 -d 3s -H 'Accept-Encoding: gzip' http://192.0.2.2/gzip
	expect 'a_parts_ns_per_byte_compression > 0.1 * a_ns_per_byte'
}

# serve_in CGROUP LISTEN: runs another nginx there, as a user other than root. It resumes no TLS
# sessions, so each connection has a full handshake.
serve_in() {
	cat >"$1.conf" <<-END
		daemon off; user nobody nogroup; pid $PWD/$1.pid; events { }
		http {
			access_log off; ssl_certificate $PWD/cert; ssl_certificate_key $PWD/key;
			ssl_session_tickets off;
			client_body_temp_path /tmp; proxy_temp_path /tmp; fastcgi_temp_path /tmp;
			uwsgi_temp_path /tmp; scgi_temp_path /tmp;
			server { listen $2; root /run/nginx/www; }
		}
	END
	in_cgroup "$1" nginx -e stderr -c "$PWD/$1.conf" &
	wait_until test -s "$1.pid"
}

test_a_plain_server_is_not_credited_with_its_neighbour_s_tls() {
	local load=(peer bash -c 'wrk -t 1 -c 2 -d 4s https://192.0.2.2:8443/large &
		wrk -t 1 -c 8 -d 4s http://192.0.2.2:8080/small; wait')

	run 0 openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test \
		-keyout key -out cert
	serve_in secure '8443 ssl'
	serve_in plain 8080
	run 0 laws record --budget 100 -o file -- "${load[@]}"
	measure file --cgroup secure
	note "TLS libraries: $(value 'percent(a_parts_ns_per_byte_tls_library / a_ns_per_byte)') of the HTTPS server's application time"
	expect 'a_parts_ns_per_byte_tls_library > 0.5 * a_ns_per_byte' '!warns("unknown_parts")'
	measure file --cgroup plain
	expect 'a_parts_ns_per_byte_tls_library == 0' 'offloads_tls_standing == "no_use"' \
		'!warns("unknown_parts")'

	# Without this capability, the libraries of another user's processes cannot be listed.
	run 0 setpriv --bounding-set -sys_ptrace laws --json -o hidden -- "${load[@]}"
	: >facts
	add_report hidden
	expect 'is_null("a_parts_ns_per_byte_tls_library")' 'offloads_tls_standing == "unknown"' \
		'warns("unknown_parts")'
}

# tls_time RECORD_ARGUMENT...: makes facts of the TLS library's time for handshakes and for records.
# A change shows its working only if it applies, and one of these two does.
tls_time() {
	run 0 laws record --budget 100 --force -o file "$@"
	run 0 laws file --json -o reuse --offload connection_reuse
	run 0 laws file --json -o offload --offload tls
	jq -rs '[.[].offloads[].working[]? | select(.part == "tls_library")] as $rows |
		{ handshakes: "connection", records: "byte" } | to_entries[] | .value as $unit |
		"\(.key)=\($rows | map(select(.per == $unit).before_ns_per_byte) | max // 0)"' reuse offload >facts
	note "handshakes $(value handshakes) and records $(value records) ns per byte"
}

is_past_the_handshake() {
	ss -Hti "sport = $1" | matches -E 'bytes_sent:[0-9]{6}'
}

test_handshakes_are_told_from_records_in_a_stripped_library() {
	run 0 openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key -out cert
	serve_in rsa '8444 ssl'
	tls_time -- peer curl -sk -o /dev/null -H 'Connection: close' 'https://192.0.2.2:8444/small?[1-100]'
	expect 'handshakes > records'
	peer bash -c 'wrk -t 1 -c 1 -d 90s --timeout 90s https://192.0.2.2:8444/large >/dev/null 2>&1 & echo $!' >client
	defer peer kill "$(<client)"
	wait_until is_past_the_handshake 8444
	tls_time -d 3
	expect 'records > 5 * handshakes'
}

# Without --icount the emulator's timers fire at biased places, so the figure is checked in the
# estimate suite instead.
test_samples_alone_give_a_verdict() {
	run 0 laws --no-module --verbose -- "${download[@]}"
	expect_text out 'estimated without the module .*Overhead by work: .*ideal NIC.*This is an estimate, made without the kernel module'
}

# expect_sampling_denied MESSAGE WRAPPER...: the wrapper runs laws without some capability.
expect_sampling_denied() {
	run 0 "${@:2}" laws --json -- bash -c 'exchange bulk 300 >/dev/null'
	flatten-json <out >facts
	expect 'warns("no_samples") && gamma > 0 && is_null("o_parts_ns_per_byte_copy")'
	expect_text out "$1"
	run 4 "${@:2}" laws --no-module -d 1
	expect_text err "$1"
}

test_the_module_gives_a_verdict_when_sampling_is_denied() {
	expect_sampling_denied 'perf events are denied' setpriv --bounding-set -perfmon,-sys_admin
	expect_sampling_denied 'kallsyms hides' setpriv --bounding-set -syslog
}

# The kernel reports this with the same error as a missing privilege.
test_a_lack_of_locked_memory_is_named() {
	local allowance=/proc/sys/kernel/perf_event_mlock_kb

	defer sysctl -qw "kernel.perf_event_mlock_kb=$(<$allowance)"
	echo 0 >$allowance
	run 1 prlimit --memlock=0 setpriv --bounding-set -ipc_lock laws --no-module -d 1
	expect_text err 'locked memory'
}

exporter_ranks_tso() {
	peer wrk -t 1 -c 8 -d 2s http://192.0.2.2/large >/dev/null
	exports '^laws_change_recommended\{change="tso"\} 1'
}

test_the_exporter_ranks_changes_or_says_once_why_it_cannot() {
	defer ethtool -K eth0 tso on
	ethtool -K eth0 tso off
	setpriv --bounding-set -perfmon,-sys_admin laws-exporter --textfile denied.prom -i 0.5 --budget 100 2>denied &
	start_exporter -i 1 --budget 100
	wait_until exporter_ranks_tso
	add_metrics ''
	expect 'change_benefit_ratio_tso_low > 0.05' 'change_benefit_ratio_tso_high >= change_benefit_ratio_tso_likely' \
		'change_cpus_freed_tso > 0' 'change_cpus_freed_gro == 0' 'card_benefit_ratio_tls_low >= 0'
	stop_exporter

	expect_text denied.prom 'laws_gamma .*laws_decision_info'
	expect_no_metric denied.prom laws_change_benefit_ratio laws_card_benefit_ratio
	[ "$(grep -c 'not ranked, because perf events are denied' denied)" = 1 ]
}

modprobe veth
start-nginx
watch_throughout
slow test_tso_is_recommended_only_while_it_is_off
slow test_handshakes_are_told_from_records_in_a_stripped_library
slow test_time_in_a_compression_library_is_identified
run_tests
