#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests of the test rig. Each check must pass on good evidence, and fail on bad or missing evidence.
# shellcheck source=tests/lib.sh disable=SC2016 # the quoted commands are for inner suites
. "$(dirname "$0")/../lib.sh"

# These apply to this suite, and not to the inner ones.
export -n ONLY QUICK SHUFFLE TIMES PLAN

# write_suite FILE LINE...
write_suite() {
	printf '%s\n' '#!/bin/bash' ". ${root@Q}/tests/lib.sh" "${@:2}" >"$1"
	chmod +x "$1"
}

# expect_result STATUS RESULT COMMAND...: runs each command as a test, on a copy of ./evidence.
# The result is checked with plain commands, so that a broken check cannot approve itself.
expect_result() {
	local command

	mkdir -p evidence
	for command in "${@:3}"; do
		write_suite suite "test_case() { cp -r ${PWD@Q}/evidence/. .; $command" '}' run_tests
		run "$1" ./suite
		grep -qx "$2 case" out || fail "'$command' did not give $2: $(cat out err)"
		! grep -E 'command not found|syntax error|compile error' out err || fail "'$command' is malformed"
	done
}

passes() { expect_result 0 ok "$@"; }
fails() { expect_result 1 FAIL "$@"; }

# evidence FILE LINE...
evidence() {
	mkdir -p evidence
	printf '%s\n' "${@:2}" >"evidence/$1"
}

test_a_failure_is_never_lost() {
	passes true 'run 3 bash -c "exit 3"'
	fails 'false; true' 'false | true' 'run 0 false' 'echo "$(fail lost)"' '(fail lost) & wait' \
		'defer false' 'WAIT_LIMIT=0 wait_until false'
}

test_text_checks_need_their_evidence() {
	evidence text 'one' 'two'
	: >evidence/empty
	passes 'expect_text text "one two"' 'expect_no_text text three' 'expect_empty empty' \
		'! matches three text || false' 'expect_no_output true' 'has_lines text 2'
	fails 'expect_text text three' 'expect_text missing ".*"' 'expect_text text ""' \
		'expect_no_text text two' 'expect_no_text missing three' 'expect_no_text empty three' \
		'expect_no_text text "("' 'expect_empty text' 'expect_empty missing' \
		'! matches three missing || false' '! has_lines missing 1 || false' \
		'expect_no_output false' 'expect_no_output echo text' 'have_exited ""'
}

test_a_check_for_an_absent_file_needs_the_right_name() {
	passes 'run 0 true file; expect_not_created file' 'touch file; expect_removed_by file rm file'
	fails 'run 0 touch file; expect_not_created file' 'run 0 touch file; expect_not_created typo' \
		'touch file; expect_removed_by file true' 'touch file; expect_removed_by typo rm file'
}

test_facts_must_have_values() {
	evidence facts zero=0 ten=10 text=a=b unknown=null empty= undefined=-nan
	passes 'expect "zero == 0" "ten > 9" "text == \"a=b\"" "is_null(\"unknown\")" "rel_error(ten, 10) == 0"'
	fails 'expect "ten < 9"' 'expect "typo < 1"' 'expect "unknown < 1"' 'expect "empty < 1"' \
		'expect "undefined <= 1"' 'expect "!is_null(\"typo\")"' 'expect "rel_error(zero, zero) <= 1"' \
		expect 'note "$(value typo)"' 'true | add_facts' 'rm facts; expect "1 == 1"'
}

test_a_fact_is_gone_only_if_it_was_there() {
	local first='echo key=1 | add_facts'

	passes "$first; : >facts; expect 'gone(\"key\")'"
	fails "$first; expect 'gone(\"key\")'" "$first; : >facts; expect 'gone(\"typo\")'"
}

test_an_absent_warning_needs_a_real_code_and_a_report() {
	evidence facts warnings_length=1 warnings_steal_code=steal
	evidence out '{"warnings":[{"code":"steal"}]}'
	evidence other '{"key":1}'
	passes "expect 'warns(\"steal\") && !warns(\"smt\")'" 'expect_no_warning out smt' \
		"expect_json 'warns(\"steal\") and (warns(\"smt\") | not)'"
	fails "expect '!warns(\"steal\")'" "expect '!warns(\"typo\")'" "expect '1 || warns(\"typo\")'" \
		"expect '!warns(\"smt\", \"typo_\")'" "echo key=1 >facts; expect '!warns(\"smt\")'" \
		'expect_no_warning out steal' 'expect_no_warning out typo' 'expect_no_warning other smt' \
		"expect_json 'warns(\"typo\") | not'" "expect_json 'warns(\"smt\") | not' other"
}

test_an_absent_key_or_metric_needs_a_real_name() {
	evidence report '{"gamma":1}'
	evidence metrics 'laws_up 1' 'laws_gamma 2'
	passes 'expect_no_json_key report sigma' 'expect_no_metric metrics laws_sigma'
	fails 'expect_no_json_key report gamma' 'expect_no_json_key report typo' \
		'expect_no_metric metrics laws_gamma' 'expect_no_metric metrics laws_typo'
}

test_json_checks_reject_missing_and_null_values() {
	local condition

	evidence out '{"x": 0.5, "unknown": null, "none": [], "rows": [{"a b": 1}, {"a b": 2, "s": ".x"}]}'
	for condition in '.x < 1 and .unknown == null and (.absent // 1) == 1' \
		'.rows[-1].s == ".x" and all(.rows[]; ."a b" > 0) and (.rows[0] as $row | $row."a b" == 1)'; do
		passes "expect_json '$condition'"
	done
	for condition in '.x > 1' '.typo == null' '.typo < 1' '.unknown < 1' '.rows[0].s == null' '.rows[2] == null' \
		'.unknown == .unknown' 'all(.none[]; false)' '.rows[] | ."a b" == 2' '.none[] | true' '.x'; do
		fails "expect_json '$condition'"
	done
	fails ': >out; expect_json true' 'expect_json true missing'
}

test_a_slow_test_is_reported_as_skipped() {
	write_suite suite 'test_one() { false; }' 'slow test_one' run_tests
	QUICK=1 run 0 ./suite
	expect_text out '^1..1 skip one # slow'
	run 1 ./suite
	write_suite suite 'test_one() { true; }' 'slow test_typo' run_tests
	run 1 ./suite
	expect_text err 'no test called test_typo'
}

test_a_suite_must_have_tests_with_distinct_names() {
	write_suite suite 'test_one() { false; }' 'test_one() { true; }' run_tests
	run 1 ./suite
	expect_text err 'defined twice'
	write_suite suite 'test_one() { true; }' run_tests
	ONLY=typo run 1 ./suite
	expect_text err 'no test that matches'
}

test_processes_end_with_their_test() {
	passes "(sleep 600 & echo \$! >${PWD@Q}/pid)"
	wait_until is_dead "$(<pid)"
}

is_dead() {
	[ -n "$1" ] && ! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

test_a_seed_selects_one_order_of_all_the_tests() {
	local tests=('test_'{a..h}'() { true; }')

	write_suite suite "${tests[@]}" 'run_last test_c' run_tests
	./suite >plain
	SHUFFLE=1 ./suite >first
	SHUFFLE=1 ./suite | cmp - first
	SHUFFLE=2 ./suite >second
	run 1 cmp plain first
	run 1 cmp first second
	cmp <(sort plain) <(sort first)
	expect_text first 'ok c $'
	SHUFFLE=x run 1 ./suite

	write_suite steps "${tests[@]}" run_steps
	SHUFFLE=1 ./steps | sort -c
}

# A project with the real tests/run, one guest suite and no unit test. Its tools/vm boots nothing.
make_project() {
	mkdir -p tests/{guest,host,plans,unit} tools build/tests/unit
	cp -r "$root"/tests/{run,lib} tests
	printf 'programs workloads unit-tests:\n' >Makefile
	printf '#!/bin/bash\nwhile [[ $# -gt 0 && $1 != -- ]]; do shift; done\n"${@:2}"\n' >tools/vm
	chmod +x tools/vm
	printf '%s\n' 'guest 6.12 "first"' host_and_unit_tests >tests/plans/short.sh
	write_suite tests/guest/first.sh 'test_one() { true; }' run_tests
}

test_a_suite_must_be_in_a_plan() {
	make_project
	run 0 tests/run
	expect_text out ' 1 passed, 0 failed $'
	write_suite tests/guest/second.sh 'test_two() { true; }' run_tests
	run 2 tests/run
	expect_text err 'second.sh is in no plan'

	echo 'guest 6.12 "second"' >tests/plans/long.sh
	run 0 tests/run
	expect_text out 'skip all of tests/guest/second.sh 1 passed, 0 failed, 1 skipped $'
	rm tests/guest/second.sh
	run 2 tests/run
	expect_text err 'second.sh, which is missing'
}

test_a_suite_that_ends_early_fails_and_the_next_still_runs() {
	local ending

	make_project
	echo 'guest 6.12 "second first"' >tests/plans/short.sh
	for ending in '' 'exit 3' 'before_test() { exit 0; }; run_tests' 'defer false; run_tests'; do
		write_suite tests/guest/second.sh 'test_two() { true; }' "$ending"
		run 1 tests/run
		expect_text out ' ok one .* passed, 1 failed $'
	done
}

# The program is linked as the Makefile links a unit test.
test_unit_tests_are_skipped_and_shuffled_too() {
	local name

	make_project
	{
		printf '#include <%s.h>\n' setjmp stdarg stddef stdint cmocka
		for name in a b c d e f; do echo "static void $name(void **state) {}"; done
		echo 'static void slow(void **state) { skip(); }'
		echo 'int main(void) { const struct CMUnitTest tests[] = {'
		printf 'cmocka_unit_test(%s),' a b c d e f slow
		echo '}; return cmocka_run_group_tests(tests, NULL, NULL); }'
	} >tests/unit/example.c
	cc -o build/tests/unit/example tests/{unit/example,lib/shuffle}.c -lcmocka -Wl,--wrap=_cmocka_run_group_tests
	run 0 tests/run unit
	expect_text out 'ok a ok b ok c ok d ok e ok f skip slow 6 passed, 0 failed, 1 skipped $'
	SHUFFLE=1 run 0 tests/run unit
	expect_text out ' 6 passed, 0 failed, 1 skipped $'
	expect_no_text out 'ok a ok b ok c ok d ok e ok f skip slow'
}

run_tests
