#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Runs in a guest under systemd, with laws installed under $PREFIX. Each step builds on the one
# before.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

if [ ! -e /.laws-vm ]; then
	echo "this is for a guest; run make check-packages" >&2
	exit 1
fi

metrics=http://127.0.0.1:9747/metrics

load() {
	wrk -t 1 -c 4 -d "$1" http://127.0.0.1/large
}

# expect_nothing_running STATE: the units' state is "disabled", or '' if they are not installed.
expect_nothing_running() {
	local unit

	! module_is_loaded || fail "the module is loaded"
	run 1 pgrep -a '^laws(-exporter|-rdma)?$'
	run 0 ss -Hlntp
	! matches -v nginx out || fail "a port other than nginx's is open: $(<out)"
	for unit in laws-exporter laws-record; do
		run 0 systemctl show -P UnitFileState $unit
		[ "$(<out)" = "$1" ] || fail "the state of $unit is '$(<out)', not '$1'"
	done
}

# In the kernel's notation: CAP_NET_ADMIN and CAP_SYSLOG, and those with CAP_SYS_PTRACE.
exporter_caps=400001000 recorder_caps=400081000

# has_only UNIT CAPABILITIES: no set of any thread holds more. Each service has at least two.
has_only() {
	cat "/proc/$(main_pid "$1")"/task/*/status >status
	[ "$(grep -c "^CapEff:.0*$2$" status)" -ge 2 ] || fail "$(grep -E '^(Pid|Cap)' status)"
	! grep ^Cap status | grep -vE ":.0*($2)?$" || fail "$1 has other capabilities"
}

# Reads the kernel's status of the process, instead of trusting systemd's settings.
is_confined() {
	has_only "$@"
	expect_text status "Uid:.[1-9].*NoNewPrivs:.1 Seccomp:.2"
	[ "$(systemctl show -P NRestarts "$1")" = 0 ] || fail "$(journalctl -u "$1")"
}

main_pid() {
	systemctl show -P MainPID "$1"
}

# restart_with UNIT OPTIONS: as the manual says to set them.
restart_with() {
	printf '[Service]\nEnvironment="OPTIONS=%s"\n' "$2" |
		install -D -m 644 /dev/stdin "/run/systemd/system/$1.service.d/options.conf"
	systemctl daemon-reload
	systemctl restart "$1"
}

test_1_a_first_boot_loads_nothing_and_opens_no_port() {
	local program

	expect_nothing_running disabled
	for program in laws laws-exporter laws-rdma; do
		[ "$(command -v $program)" = "$PREFIX/sbin/$program" ]
		run 0 $program --version
		expect_text out "^$program [0-9]+\.[0-9]+\.[0-9]+ $"
	done
	run 3 laws doctor --json
	expect_json '[.checks[] | select(.status == "problem") | .code] == ["not_loaded"]'
}

test_2_a_verdict_on_nginx() {
	modprobe laws_rdma
	run 0 laws doctor
	run 0 laws --json -o report --link lo --link-speed 100G -- wrk -t 1 -c 4 -d 3 http://127.0.0.1/large
	awk '/requests in/ { print "served=" $1 * 1000000 }' out | add_facts
	mv report out
	expect_json ".gamma > 0 and .sigma > 0 and .benefit > 0 and .payload_bytes.tcp_tx >= $(value served)"
	note "$(jq -r '"\(.verdict_code): gamma \(.gamma * 100 | round / 100)"' out)"
	modprobe -r laws_rdma laws
}

# On a stock kernel, only a system call filter can make these calls fail.
test_3_the_doctor_under_a_system_call_filter() {
	local service=(systemd-run --quiet --pipe --wait)

	modprobe laws
	run 0 "${service[@]}" -p SystemCallFilter=~perf_event_open:ENOSYS laws doctor --json
	expect_json 'any(.checks[]; .code == "sampler_unavailable")'
	run 4 "${service[@]}" -p SystemCallFilter=~socket:EPERM laws doctor --json
	expect_json 'any(.checks[]; .code == "no_permission" and (.cure | test("seccomp")))'
	modprobe -r laws
}

is_up() {
	curl -sf "$metrics" >scrape && grep -qx 'laws_up 1' scrape
}

# counts_a_load UNIT: the unit's exporter must be newly started, with --budget 100.
counts_a_load() {
	(wait_until is_up) || fail "$(journalctl -u "$1")"
	load 12 >/dev/null
	is_up
	awk '/^laws_payload_bytes_total/ { sum += $2 } END { exit sum < 1e7 }' scrape || fail "$(<scrape)"
	grep -q 'cgroup="/system.slice/nginx.service"' scrape || fail "$(<scrape)"
}

# As in daemonset.yaml: root with a few capabilities, and mount and cgroup namespaces of its own.
test_4_the_exporter_with_the_rights_of_a_pod() {
	modprobe laws
	systemd-run --quiet --unit pod -p ProtectSystem=strict -p ProtectControlGroups=yes \
		unshare --cgroup --ipc setpriv --no-new-privs --bounding-set -all,+net_admin,+syslog,+sys_admin,+setpcap \
		laws-exporter -i 1 --budget 100
	counts_a_load pod
	has_only pod $exporter_caps
	systemctl stop pod
	modprobe -r laws
}

test_5_the_exporter_runs_under_systemd() {
	local file=/run/laws-exporter/laws.prom

	systemctl enable --now laws-exporter
	(wait_until is_up) || fail "$(journalctl -u laws-exporter)"
	is_confined laws-exporter $exporter_caps
	[ "$(ss -Hlntp | awk '/laws-exporter/ { print $4 }')" = 127.0.0.1:9747 ] || fail "$(ss -lntp)"

	restart_with laws-exporter "-i 1 --budget 100 --listen 9747 --textfile $file"
	counts_a_load laws-exporter
	is_confined laws-exporter $exporter_caps
	run 0 ls -l "/proc/$(main_pid laws-exporter)/fd"
	expect_text out perf_event
	! journalctl -u laws-exporter | grep 'not ranked' || fail "the exporter could not sample"
	wait_until setpriv --reuid nobody --regid nogroup --clear-groups grep -qsx 'laws_up 1' $file
}

load_is_recorded() {
	load 6 >/dev/null
	laws --json "$1" | jq -e '.recording.intervals > 8' >/dev/null
}

test_6_the_recorder_runs_under_systemd() {
	local file=/var/lib/laws/guest.laws options="-i 1 --link lo --link-speed 100G"

	systemctl enable laws-record
	restart_with laws-record "$options"
	(wait_until test -s $file) || fail "$(journalctl -u laws-record)"
	load 8 >/dev/null

	[ "$(</proc/sys/kernel/perf_event_paranoid)" = 3 ]
	restart_with laws-record "$options --budget 100"
	wait_until load_is_recorded $file
	is_confined laws-record $recorder_caps
	run 0 laws --json $file
	expect_json '.gamma > 0 and .sigma > 0 and .recording.intervals > 8 and .recording.gaps >= 1'
	expect_json 'any(.offloads[]; .name == "toe" and .cpus_freed > 0)'
	# nginx and wrk run as other users, whose libraries the recorder must be able to list.
	expect_json '.a_parts_ns_per_byte.tls_library != null'
}

test_7_an_upgrade_restarts_running_units() {
	local before

	before=$(main_pid laws-record)
	run 0 dpkg --install "$root"/laws_*.deb
	systemctl is-active -q laws-record
	[ "$(main_pid laws-record)" != "$before" ]
}

test_8_purging_and_installing_on_a_running_system() {
	systemctl is-active -q laws-exporter
	rm -r /run/systemd/system/laws-*.d
	run 0 dpkg --purge laws
	modprobe -r laws
	expect_nothing_running ''
	expect_no_output find /etc /var/lib -name '*laws*' ! -path '/var/lib/dpkg/*' \
		! -path '/var/lib/dkms/*' ! -name 'laws-vm*'
	expect_no_output find /run -maxdepth 1 -name 'laws*' ! -name 'laws-vm*'
	run 0 dpkg --install "$root"/laws_*.deb
	expect_nothing_running disabled
}

skip_if "${PREFIX#/usr}" "laws was not installed from packages" test_7_an_upgrade_restarts_running_units \
	test_8_purging_and_installing_on_a_running_system

head -c 1000000 /dev/zero >/var/www/html/large
systemctl start nginx
run_steps
