#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests "laws stacks" on a made-up profile, in the spellings of each profiler.
# shellcheck source=tests/host/lib.sh
. "$(dirname "$0")/lib.sh"

# Of its 10,000 busy samples, 5,700 are plainly network work. Another 400 are in interrupt entry,
# and three quarters of the handlers' samples are the NIC's.
profile=$root/tests/fixtures/web.folded

shares() {
	jq -c '[.gamma, .o_share, .o_parts_share[], .a_parts_share[] | . * 1e6 | round],
		(.warnings | map(select(.code != "short_profile")))' out
}

# expect_same_shares COMMAND...: the command rewrites the profile, from standard input.
expect_same_shares() {
	[ -e plain ] || { run 0 laws stacks "$profile" --json && shares >plain; }
	"$@" <"$profile" >rewritten
	! cmp -s rewritten "$profile" || fail "$* changed nothing"
	run 0 laws stacks rewritten --json
	shares | diff plain - || fail "$* changed the result"
}

# respell KERNEL [USER]: printf formats for the frames after the name of the process.
respell() {
	awk -v kernel="$1" -v user="${2:-%s}" '{
		n = split($1, frames, ";"); line = frames[1]; format = user
		for (i = 2; i <= n; i++) {
			if (frames[i] ~ /^(entry_|asm_|start_secondary)/) format = kernel
			line = line ";" sprintf(format, frames[i])
		}
		print line, $2
	}'
}

leaf_first() {
	awk '{ n = split($1, f, ";"); line = f[n]; while (--n) line = line ";" f[n]; print line, $2 }'
}

# as_perf_report VALUE: an awk expression for the weight, which is $2.
as_perf_report() {
	printf '# Samples: 19K of event cycles\n#\n# Overhead  Command  Symbol\n'
	awk '{ printf "    %.2f%%  nginx  [k] function\n", $2 / 190; print '"$1"', $1 }'
}

# expect_refused REGEX COMMAND...: the command prints the file, and may read the profile.
expect_refused() {
	"${@:2}" <"$profile" >file
	run 1 laws stacks file
	expect_text err "^laws: cannot use file as folded stacks: .*$1"
	expect_empty out
}

test_the_shares_are_those_of_the_samples() {
	run 0 laws stacks "$profile" --json
	expect_json '.o_share == 0.6 and (.gamma * 3 - 2 | fabs) < 1e-9 and .cpu_bound_benefit == 1.5'
	expect_json '.o_parts_share | .copy == 0.2 and .zeroing == 0.1 and .locks == 0.05 and .iommu == 0.15'
	expect_json '.o_parts_share | .driver == 0.1 and .protocol == 0.3 and .conntrack == 0.1 and .pages == 0'
	expect_json '.a_parts_share | .tls_library == 0.25 and .epoll == 0.125'
	expect_json '.busy_weight == 10000 and .idle_weight == 9000 and .leads[0].part == "copy"'
	run 0 laws stacks "$profile"
	expect_text out 'takes 60% of the busy.*\+150% peak throughput.*IOMMU +9% +iommu=pt.*cannot tell whether the link'
	[[ $(wc -L <out) -le 80 ]] || fail 'the text is too wide'
}

test_each_profiler_s_frames_give_the_same_result() {
	expect_same_shares respell '%s_[k]' '%s_[j]'
	expect_same_shares respell '%s+0x1f/0x80 [mlx5_core]' '%s+0x1f'
	expect_same_shares respell '%s+61'
	# shellcheck disable=SC2016 # the backquotes separate a file from a function
	expect_same_shares respell 'kernel`%s+0x1f_[k]' 'nginx`%s'
	expect_same_shares respell '%s.isra.0.cold'
	expect_same_shares respell '[kernel.kallsyms] %s'
	expect_same_shares respell '%s ([kernel.kallsyms])' '%s (/usr/sbin/nginx)'
	expect_same_shares respell '%s:net/ipv4/tcp.c:1356' '%s src/core.c:12'
	expect_same_shares sed -E 's/;(entry_|asm_)/;-&/'
	expect_same_shares respell 'ffffffff81234567 %s+12' '4011a0 %s+2'
	expect_same_shares sed -E 's/^([a-z]+);(_start.*);((entry_|asm_).*) /\1;\3;, ;\2 /'
	expect_same_shares sed -E 's/^[a-z]+;//'
	expect_same_shares sed -E 's/^([a-z]+);/\1-812\/813;[unknown <7f3a1c>];/'
	expect_same_shares sed 's/^nginx/[Worker 1;a tid=7]/; s/^lwip/tcp_sendmsg/'
}

test_weights_and_encodings_give_the_same_result() {
	# shellcheck disable=SC2016 # for awk
	expect_same_shares awk '{ print $1, $2 / 64 }'
	# shellcheck disable=SC2016 # for awk
	expect_same_shares awk '{ printf "%s\t%e \n\n", $1, $2 * 1e9 }'
	expect_same_shares sed '1s/^/\xef\xbb\xbf# A comment\r\n/; s/$/\r/'
	expect_same_shares iconv -t UTF-16
	expect_same_shares sed p
	expect_same_shares sed -E 's/^[a-z]+;//; s/(.*) /"\1"\t/'
	expect_same_shares sed 's/^nginx/#1 worker/; 1i # a;b 5000'
	run 0 laws stacks - --json <"$profile"
	shares | diff plain -
}

# shellcheck disable=SC2016 # for awk
test_perf_report_is_read_in_either_order_if_it_is_complete() {
	expect_same_shares as_perf_report '$2'
	expect_same_shares as_perf_report '$2 / 190 "%"'
	leaf_first <"$profile" | as_perf_report '$2' >report
	expect_same_shares cat report
	as_perf_report '$2' <"$profile" | sed -E 's/^ +[0-9.]+%/   700/' >counts
	expect_same_shares grep -v '^#' counts
	expect_same_shares sed 's/ *.k. function//' counts
	expect_same_shares sed 's/700  nginx/700  3.50%/' counts
	expect_refused 'only 90% of the samples.*folded,0,caller,count' as_perf_report '$2 * 0.9'
	expect_refused 'repeats each stack' sed 's/%  nginx/%  1.00%  nginx/' report
}

test_what_the_profile_lacks_is_unknown_or_warned_about() {
	sed -E 's/;(SSL_write;aesni_gcm_encrypt)/;[nginx]/' "$profile" >stripped
	run 0 laws stacks stripped --json
	expect_json '.a_parts_share.tls_library == null and .o_share == 0.6'
	sed -E 's/;(SSL_write;aesni_gcm_encrypt)/;[libcrypto.so.3]/' "$profile" >shared
	run 0 laws stacks shared --json
	expect_json '.a_parts_share.tls_library == 0.25'

	{ echo 'Attaching 1 probe...' && grep -E 'entry_|asm_' "$profile" && echo 'a;[Missed Kernel Stack] 300'; } >partial
	run 0 laws stacks partial --json
	expect_json 'warns("skipped_lines") and warns("no_user_stacks") and warns("unnamed_kernel_stacks")'
	grep -E 'epoll|lwip' "$profile" | sed 's/00$//' >quiet
	run 0 laws stacks quiet --json
	expect_json '.o_share == 0 and .gamma == null and .o_parts_share.copy == null and warns("short_profile")'
}

# shellcheck disable=SC2016 # for awk
test_a_space_in_a_weight_is_told_from_a_frame_that_ends_in_a_number() {
	expect_refused "line 4 has '12 345'.*thousands" sed '4s/ .*/ 12 345/'
	expect_refused "line 4 has '12 345'.*thousands" sed '4s/ .*/ 12\xe2\x80\xaf345/'
	expect_refused "line 1 has '1 000'.*thousands" sed 's/ .*/ 1 000/'
	expect_refused "line 4 has '12 345'.*thousands" awk '{ print NR == 4 ? "12 345" : $2, $1 }'
	expect_same_shares sed '3s/ / 7 /'
	expect_same_shares sed '1s/ / 40 /; 3s/ / 12 /'
	expect_same_shares sed '3s/ / 12; /'
	expect_same_shares sed '1s/.*/Worker 12 400\nnginx;main;work 1100/'
}

# read_stacks LINE...: ENTRY stands for the frames at the start of a system call.
read_stacks() {
	printf '%s\n' "${@//ENTRY/entry_SYSCALL_64_after_hwframe;do_syscall_64}" >stacks
	run 0 laws stacks stacks --json
}

# keep_innermost COUNT: cuts each stack short, but keeps the name of the process.
keep_innermost() {
	sed -E "s/^([^;]*);.*((;[^;]*){$1})\$/\\1\\2/"
}

test_marks_on_some_kernel_frames_do_not_hide_the_others() {
	read_stacks 'a;__do_softirq;mlx5_cq_tasklet_cb_[k] 1' 'a;main;ENTRY;tcp_sendmsg 600' 'a;main;work 399'
	expect_json '.o_share == 0.601'
	{ respell '%s_[k]' <"$profile" && cat "$profile"; } >joined
	expect_same_shares cat joined
	read_stacks 'a;main;ENTRY;tcp_sendmsg 600' 'a;main;[[vdso]]_[k] 300' 'a;main;__vdso_time_[k] 100'
	expect_json '.o_share == 0.6 and .warnings == []'
}

test_stacks_that_are_cut_short_give_no_verdict() {
	expect_refused 'without their callers' printf 'a;main;write;%s\n' 'tcp_sendmsg_[k] 30' 'tcp_ack_[k] 600'
	expect_refused 'without their callers' printf 'a;main;write;%s\n' 'do_syscall_64 30' 'tcp_ack 600'
	expect_refused 'cut short.*--max-stack' keep_innermost 4
	respell '%s_[k]' <"$profile" | keep_innermost 2 >marked
	expect_refused 'cut short' cat marked
	expect_refused 'cut short' printf 'a;f%d;entry_SYSCALL_64;do_syscall_64 50\n' {1..20}
	for process in a swapper; do
		read_stacks 'a;ENTRY;tcp_sendmsg 50' "$process;tcp_v4_do_rcv_[k];tcp_ack_[k] 30" 'a;main;work 920'
		expect_json 'warns("truncated_stacks") and (.message | test("may be larger") and (test("too little") | not))'
	done
}

test_a_card_is_ruled_out_only_if_hidden_time_could_not_pay_for_it() {
	local known=('a;main;ENTRY;tcp_sendmsg 30' 'a;main;SSL_write 10' 'a;main;ENTRY;vfs_read 400')

	read_stacks "${known[@]}" 'a;main;work 560'
	expect_json '.message | test("too little to pay for a card that costs")'
	read_stacks "${known[@]}" 'a;main;work 210' 'a;[Missed Kernel Stack] 350'
	expect_json '.message | test("may be larger") and (test("too little") | not)'
	read_stacks "${known[@]}" 'a;[unknown] 560'
	expect_json '.message | test("unless the application spends its time on TLS")'
}

test_a_tracer_s_stacks_are_refused() {
	local leaf call='a;entry_SYSCALL_64;do_syscall_64;tcp_recvmsg'

	for leaf in __traceiter_sched_switch perf_trace_sched_switch 'bpf_trace_run4;bpf_prog_1f_switch'; do
		expect_refused 'shows waiting' echo "$call;schedule;__schedule;$leaf 9"
	done
	expect_refused 'work of a tracer' echo "$call;kprobe_ftrace_handler 9"
}

test_a_short_profile_is_recognised_from_periods() {
	read_stacks 'a;ENTRY;tcp_sendmsg 3501750' 'a;main;work 2501250'
	expect_json '.warnings[0].message | test("about 12 busy samples")'
	read_stacks 'a;ENTRY;tcp_sendmsg 3501751' 'a;main;work 2501250'
	expect_json 'warns("short_profile")'
	read_stacks 'a;ENTRY;tcp_sendmsg 250625250' 'a;main;work 250125000'
	expect_json '.warnings == []'
}

test_a_stray_frame_is_not_a_profile_of_user_space() {
	read_stacks 'ENTRY;tcp_sendmsg 600' 'ENTRY;vfs_read 399' 'nmi+1 1'
	expect_json 'warns("no_user_stacks") and .a_parts_share.tls_library == null'
}

# shellcheck disable=SC2016 # for awk
test_other_files_are_refused_with_the_next_step() {
	expect_refused 'no stacks' true
	expect_refused 'perf.data.*stackcollapse-perf' printf 'PERFILE2\0\0'
	expect_refused 'gzip -dc FILE' gzip
	expect_refused 'xz -dc FILE' xz
	expect_refused 'bzip2 -dc FILE' printf 'BZh11AY&SY\0'
	expect_refused 'byte order mark' iconv -t UTF-16LE
	expect_refused 'picture' echo '<?xml version="1.0"?><svg>'
	expect_refused 'JSON' echo '{"flamebearer": {}}'
	expect_refused 'not text' head -c 100 /dev/zero
	expect_refused 'laws report FILE' cat "$root/tests/fixtures/version-1.laws"
	expect_refused "output of 'perf script'" printf 'a 1 1.5: 1 cycles:\n\t%s\n\t%s\n' \
		'ffffffff81727c82 tcp_ack+0x32 ([kernel.kallsyms])' '4011 main+0x2 (/bin/a)'
	expect_refused 'stackcollapse-bpftrace' printf '@[\n    tcp_ack+8\n    tcp_v4_rcv+9\n]: 3\n'
	expect_refused 'differential' sed 's/$/ 7/'
	expect_refused 'line 2 has a negative weight' sed '2s/ / -/'
	expect_refused "line 1 has the weight '1,500'" sed 's/ 1500/ 1,500/'
	expect_refused 'line 4 is not a stack' head -c 300
	expect_refused 'innermost function' leaf_first
	grep asm_ "$profile" | sed 's/;start_secondary.*do_idle//' | leaf_first >interrupts
	expect_refused 'innermost function' cat interrupts
	expect_refused 'without their callers' sed -E 's/;.*;/;/'
	expect_refused 'no stacks of the Linux kernel' grep -vE 'entry_|asm_|swapper'
	expect_refused 'have no names' respell '[[kernel.kallsyms]]'
	expect_refused 'shows waiting' echo 'a;entry_SYSCALL_64;do_syscall_64;tcp_recvmsg;schedule 9'
	expect_refused 'idle in all' grep intel_idle
	expect_refused 'line 1 is longer than 1 MiB' printf 'a%2000000s 1\n' b

	truncate -s 257M large
	run 1 laws stacks large
	expect_text err 'larger than 256 MiB'
	run 1 laws stacks .
	expect_text err 'Is a directory'
	expect_usage_error 'takes one file' stacks
	expect_usage_error 'no byte counts' stacks "$profile" --link-speed 10G
}

run_tests
