#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What the last release offers, as far as it can be checked without the module.
# shellcheck source=tests/host/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/compat/lib.sh
. "$root/tests/compat/lib.sh"

# The other suites run the programs under sanitizers. This one starts too many for that.
PATH=${COMPAT_PROGRAMS:-$root/build}:$PATH

unpack_inputs() {
	cp "$released"/inputs/* .
	unxz ./*.xz
}

# expect_statuses: reads lines of "STATUS|COMMAND;...|ARGUMENTS;...", and runs every combination.
expect_statuses() {
	local status commands arguments command argument

	while IFS='|' read -r status commands arguments; do
		IFS=';' read -ra commands <<<"$commands"
		IFS=';' read -ra arguments <<<"$arguments"
		for command in "${commands[@]}"; do
			for argument in "${arguments[@]:-}"; do
				# shellcheck disable=SC2086 # split into words on purpose
				run "$status" $command $argument </dev/null
			done
		done
	done
}

# save_json: reads lines of "NAME COMMAND...", and keeps each command's JSON in NAME.N.out.
save_json() {
	local name command n=0

	while read -r name command; do
		# shellcheck disable=SC2086 # split into words on purpose
		run 0 $command --json </dev/null
		mv out "$name.$((n += 1)).out"
	done
}

test_laws_takes_the_released_commands_and_flags() {
	unpack_inputs
	expect_statuses <<-'END'
		0|laws;laws report;laws stat;laws top;laws record;laws compare;laws model;laws doctor|-h;--help;-V;--version
		0|laws busy.laws;laws stat busy.laws;laws top busy.laws|;--link lo;--pid 111,113;--cgroup web0;--by process;--by cgroup;--by device;--link-speed 25G;--link-speed 3GB/s;--nic-rate 100G;--alpha 2;--alpha 1 --beta 0.5;--offload-share 40%;--offload-share 0.4;--profile change-profile.json;--profile rdma-profile.json;--json;-o file;--output file;--color auto;--color always;--color never
		0|laws report daily.laws;laws stat daily.laws;laws top daily.laws|--from 00:01;--from +1m;--from -1m;--from @1798156860;--to 2026-12-25T00:03:00Z
		0|laws report busy.laws|--cpus 0-1,3;--offload tso;--html page;daily.laws
		0|laws stat daily.laws|--cpus 0;--csv;-i 20;--interval 1m;20 2
		0|laws top daily.laws|-i 20;--interval 1m;20 2
		0|laws compare busy.laws busy.laws|--link lo;--cpus 0;--cgroup web0;--link-speed 25G;--from 00:00;--to 00:01;--save file;--same-workload;--json;-o file;--color never
		0|laws model --gamma 1 --sigma 0.5|--alpha 2 --beta 0.5;--nic-rate 10G --link-speed 25G;--offload-share 0.5;--sweep gamma;--sweep sigma;--sweep alpha;--min-benefit 20%;--json;--html page;-o file;--color never
		1|laws report|absent.laws;change-profile.json;busy.laws --profile absent;busy.laws -o /dev/full
		2|laws|--no-such-flag;--link-speed;busy.laws --link-speed fast;busy.laws --cgroup absent;compare busy.laws;record
	END
}

# An accepted command line fails only for want of the module or the folder. A rejected one gives 2.
test_live_commands_take_the_released_flags() {
	[ ! -d /sys/module/laws ] || skip "this machine has the module"
	expect_statuses <<-'END'
		3|laws;laws report;laws record -o file|-d 1;--duration 90s;--no-sampler;-- true
		3|laws report;laws stat;laws top;laws record -o file|;--budget 1;--budget 100%;--link lo;--link-speed 25G;--by cgroup;--json
		3|laws record --output file|-i 1;--interval 1m;--max-size 1G;--append;--force;--color never
		3|laws doctor|;--json;--link lo;--link-speed 25G;-o report;--color never
		1|laws report -o absent/file|--no-module;--calibrate
		1|laws stat -o absent/file|--no-module
	END
}

# An accepted command line fails only when it cannot write the file.
test_the_exporter_takes_the_released_flags() {
	expect_statuses <<-'END'
		0|laws-exporter|-h;--help;-V;--version
		1|laws-exporter --textfile absent/laws.prom|;--listen 0;--listen 127.0.0.1:0;--budget 5;-i 1;--interval 1m;--max-cgroups 0;--link lo;--link-speed 25G
		2|laws-exporter|--no-such-flag;--budget 0
	END
}

# An accepted command line fails only when it finds no adapter.
test_laws_rdma_takes_the_released_commands_and_flags() {
	! compgen -G '/sys/class/infiniband_verbs/uverbs*' >/dev/null || skip "this machine has an adapter"
	unpack_inputs
	expect_statuses <<-'END'
		0|laws-rdma|-h;--help;help;-V;--version;version
		0|laws-rdma lop --from rdma-timings.json|;--json;-o file;--html page
		1|laws-rdma serve 127.0.0.1:0|;--device rxe0:1;--gid-index 1;--timeout 5s;--max-sessions 4;--json
		1|laws-rdma lop 127.0.0.1:0;laws-rdma barrier 127.0.0.1:0;laws-rdma channel 127.0.0.1:0|--device rxe0;--gid-index 1;--timeout 5s;--wait event;--wait poll;--json;--output file;--html page;--progress
		1|laws-rdma lop 127.0.0.1:0|--peers 4;--rounds 9;--size 64;--save file
		1|laws-rdma barrier 127.0.0.1:0|--peers 4;--rounds 9
		1|laws-rdma channel 127.0.0.1:0|-d 1;--duration 1m;--min-size 64;--max-size 1M;--block 2K;--hit-rates 100%,50%;--designs basic,piggyback,pipeline,zero_copy_read,zero_copy_write,pack,gather,raw_send,raw_write,raw_read
		1|laws-rdma profile 127.0.0.1:0 -o file|--device rxe0;--gid-index 1;--timeout 5s;--peers 4;--rounds 9;-d 1;--max-size 1M;--json;--html page;--progress
		2|laws-rdma|;lop;lop 127.0.0.1:0 --no-such-flag
	END
}

test_json_keeps_its_keys_types_and_codes() {
	local file

	unpack_inputs
	{
		for file in *.laws; do
			echo "report laws $file"
		done
		cat <<-'END'
			report laws busy.laws --by process --offload tso --profile change-profile.json
			report laws busy.laws --by cgroup --offload toe --nic-rate 1G --profile rdma-profile.json
			report laws busy.laws --cpus 0 --offload-share 0.01
			report laws busy.laws --pid 111 --offload rdma
			report laws tso-on.laws --profile change-profile.json --link-speed 1.2G
			report laws one-cpu.laws --profile change-profile.json
			report laws quota.laws --cgroup web0
			report laws quota.laws --by cgroup
			report laws rdma.laws --by device
			stat laws stat daily.laws
			stat laws stat busy.laws --by cgroup
			top laws top busy.laws
			fleet laws busy.laws daily.laws
			compare laws compare tso-off.laws tso-on.laws --save change-profile.out
			compare laws compare daily.laws busy.laws
			compare laws compare daily.laws tso-on.laws
			compare laws compare tso-on.laws receiver.laws
			compare laws compare light.laws daily.laws
			model laws model --gamma 1 --sigma 0.5
			model laws model --gamma 1 --sigma 0.5 --alpha 4 --beta 1 --sweep alpha
			model laws model --gamma 1 --sigma 0.5 --sweep sigma
			model laws model --gamma 1 --sigma 0.5 --sweep gamma
			lop laws-rdma lop --from rdma-timings.json
		END
	} | save_json
	describe_json key_types ./*.out | expect_released json-keys
	describe_json codes ./*.out | expect_released json-codes
}

# These codes need a particular kernel or adapter, so this only finds them in the programs.
test_the_rarer_codes_are_still_there() {
	local code

	for code in not_built not_loaded loading_disabled key_rejected lockdown wrong_namespace \
		no_permission watch_failed slow_clock no_link sampler_denied sampler_unavailable \
		symbols_hidden unwatched; do
		LC_ALL=C grep -qaP "(?<![a-z_])$code\0" "$(command -v laws)" || fail "laws lacks $code"
	done
	for code in not_offered poor_crossover; do
		LC_ALL=C grep -qaP "(?<![a-z_])$code\0" "$(command -v laws-rdma)" ||
			fail "laws-rdma lacks $code"
	done
}

test_csv_keeps_its_columns_in_order() {
	unpack_inputs
	run 0 laws stat tso-on.laws --csv
	# The warnings are free to change, and the values in the other columns are not.
	awk -F, '{ sub(/\r$/, "") }
		NR == 1 { for (i = 1; i <= NF; i++) print "column", i "=" (name[i] = $i) }
		NR == 2 { for (i = 1; i <= NF; i++) if (name[i] != "warnings") print "row", i "=" $i }' \
		<(tr ' ' _ <out) | expect_released csv
}

test_released_files_give_the_same_numbers() {
	unpack_inputs
	save_json <<-'END'
		tso-off laws tso-off.laws
		no-module laws no-module.laws
		rdma laws rdma.laws
		busy laws busy.laws
		daily laws daily.laws
		stat laws stat tso-on.laws
		stat-daily laws stat daily.laws 2m
		processes laws rdma.laws --by process
		devices laws busy.laws --by device
		cgroups laws quota.laws --by cgroup
		compare laws compare tso-off.laws tso-on.laws
		change-profile laws tso-off.laws --profile change-profile.json
		rdma-profile laws tso-off.laws --profile rdma-profile.json
		rdma-timings laws-rdma lop --from rdma-timings.json
		model laws model --gamma 0.8 --sigma 0.5 --alpha 0.5 --beta 0.7 --offload-share 60%
	END
	describe_json stored_values ./*.out | expect_released numbers
}

# The compiler evaluates every identifier. The limits that grow with an enum need only exist.
test_the_header_keeps_its_identifiers_and_numbers() {
	local header=${COMPAT_HEADER:-$root/kmod/uapi/laws.h} name

	{
		echo 'int main(void) {'
		for name in $(cc -E -dD -P "$header" | grep -oP '\b_*LAWS_\w+\b(?!\()' | sort -u); do
			case $name in
			LAWS_GENL_NAME) echo "puts(\"string $name=\" $name);" ;;
			*_MAX) echo "puts(\"limit $name\");" ;;
			*) printf 'printf("%s %s=%%d\\n", %s);\n' "$(cut -d_ -f1,2 <<<"$name")" "$name" "$name" ;;
			esac
		done
		echo '}'
	} | cc -include stdio.h -include "$header" -x c -o print -
	{
		./print
		cc -E -P "$header" | grep -oE '^enum laws_[a-z_]+'
	} | expect_released header
}

run_tests
