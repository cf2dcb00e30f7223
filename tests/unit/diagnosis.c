// SPDX-License-Identifier: GPL-2.0-only
/* Above all, the hosts that a guest cannot be. tests/guest/doctor.sh has those that it can. */
#include "unit.h"

#include <errno.h>

#include "laws/doctor/print.h"

static struct checkup facts;
static struct diagnosis diagnosis;
static struct hook_info hooks[5];
static struct link_sample links[2];

static int healthy(void **unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++)
		hooks[i] = (struct hook_info){ .name = { 'h', (char)('0' + i) }, .live = true };
	links[0] = (struct link_sample){ "eth0", .speed = 25e9 };
	links[1] = (struct link_sample){ "eth1", .speed = 1e9 };
	facts = (struct checkup){
		.release = "6.1.0-9",
		.loaded = true,
		.has_net_admin = true,
		.snapshot = { .hooks = hooks, .nr_hooks = 5, .links = links, .nr_links = 2 },
		.clock = "tsc",
		.clocks = "tsc hpet acpi_pm ",
		.clock_read_ns = 20,
	};
	return 0;
}

static int unloaded(void **unused)
{
	healthy(NULL);
	facts.loaded = false;
	facts.watch = STATUS_NO_MODULE;
	facts.snapshot.nr_hooks = 0;
	facts.file = (struct module_file){ .has_directory = true,
					   .has_headers = true,
					   .path = "/lib/modules/6.1.0-9/extra/laws.ko",
					   .indexed = true };
	return 0;
}

/* Every finding has a cure, and nothing else has a code. */
static const char *findings(void)
{
	static char codes[200];

	*codes = '\0';
	diagnose(&diagnosis, &facts);
	for (const struct check *c = diagnosis.checks; c < diagnosis.checks + NR_SUBJECTS; c++) {
		assert_true(*c->message);
		assert_int_equal(c->health >= HEALTH_WARNING, !!c->code);
		assert_int_equal(!!*c->cure, !!c->code);
		assert_true(strlen(c->cure) + 1 < sizeof(c->cure));
		if (c->code)
			append(codes, sizeof(codes), "%s%s", *codes ? " " : "", c->code);
	}
	return codes;
}

static char text[8192];

/* The page of text, with its lines joined. */
static bool says(const char *words)
{
	FILE *out = must(fmemopen(text, sizeof(text), "w"));
	char *to = text;

	text_diagnosis(out, &diagnosis, (struct style){});
	fclose(out);
	for (const char *from = text; *from; from++)
		if (*from != '\n' && *from != ' ')
			*to++ = *from;
		else if (to > text && to[-1] != ' ')
			*to++ = ' ';
	*to = '\0';
	return strstr(text, words);
}

static void a_healthy_host_has_no_findings(void **unused)
{
	assert_string_equal(findings(), "");
	assert_true(says("eth0 25 Gb/s, eth1 1 Gb/s."));
	assert_true(says("laws can measure this host."));
}

static void secure_boot_names_the_enrolment(void **unused)
{
	facts.file.secure_boot = facts.file.signatures_enforced = true;
	append(facts.file.lockdown, sizeof(facts.file.lockdown), "integrity");
	append(facts.file.certificate, sizeof(facts.file.certificate), "/var/lib/dkms/mok.pub");
	facts.file.is_signed = ANSWER_YES;
	facts.file.trusted = ANSWER_NO;
	assert_string_equal(findings(), "not_loaded key_rejected");
	assert_true(says("under Secure Boot") && says("mokutil --import /var/lib/dkms/mok.pub"));
	assert_false(says("Sign it") || says("Secure Boot is not on"));

	facts.file.is_signed = ANSWER_NO;
	facts.file.secure_boot = false;
	findings();
	assert_true(says("Sign it") && says("boot without module.sig_enforce"));
}

static void keys_that_cannot_be_seen_are_not_blamed(void **unused)
{
	facts.file.signatures_enforced = true;
	facts.file.is_signed = ANSWER_YES;
	assert_string_equal(findings(), "not_loaded");
	assert_int_equal(diagnosis.checks[SUBJECT_SIGNATURE].health, HEALTH_UNKNOWN);
	assert_int_equal(diagnosis.checks[SUBJECT_HOOKS].health, HEALTH_UNKNOWN);
}

static void the_cure_for_no_module_follows_what_is_installed(void **unused)
{
	*facts.file.path = '\0';
	assert_string_equal(findings(), "not_built");
	assert_true(says("make install") && !says("linux-headers"));

	facts.file.has_dkms_source = true;
	facts.file.has_headers = false;
	findings();
	assert_true(
		says("linux-headers-6.1.0-9 sudo dkms install laws/" LAWS_VERSION " -k 6.1.0-9"));

	facts.file.has_directory = false;
	findings();
	assert_true(says("Reboot into a kernel") && !says("dkms install"));
}

static void a_container_does_not_judge_the_hosts_files(void **unused)
{
	facts.file = (struct module_file){};
	facts.foreign_network = facts.foreign_pids = true;
	facts.snapshot.nr_links = 0;
	assert_string_equal(findings(), "not_loaded wrong_namespace");
	assert_true(says("differ here: network, pid.") && !says("--no-module"));
}

static void a_security_module_can_refuse_root(void **unused)
{
	facts.watch = STATUS_NOT_PERMITTED;
	facts.snapshot.nr_hooks = 0;
	assert_string_equal(findings(), "no_permission");
	assert_true(says("SELinux"));
}

static void hooks_that_the_kernel_lacks(void **unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++)
		hooks[i].error = ENOENT;
	assert_string_equal(findings(), "missing_hooks");
	assert_true(says("hooks warning The module cannot hook h0, h1, h2 and 2 more."));
	assert_true(says("renamed or inlined") && says("mind the warnings"));

	facts.watch = STATUS_NO_MODULE;
	findings();
	assert_true(says("hooks problem") && !says("can measure"));
}

static void a_clock_is_slow_by_name_or_by_measure(void **unused)
{
	facts.clock_read_ns = 1500;
	assert_string_equal(findings(), "slow_clock");
	assert_true(says("No quicker clock") && !says("echo tsc"));

	facts.clock_read_ns = 0;
	snprintf(facts.clock, sizeof(facts.clock), "refined-jiffies");
	assert_string_equal(findings(), "slow_clock");
	assert_true(says("each tick") && says("echo tsc |"));

	snprintf(facts.clock, sizeof(facts.clock), "acpi_pm");
	snprintf(facts.clocks, sizeof(facts.clocks), "tsc-early kvm-clock acpi_pm");
	assert_string_equal(findings(), "slow_clock");
	assert_true(says("echo kvm-clock |"));
}

static void only_links_of_unknown_speed_are_named_and_safely(void **unused)
{
	links[1] = (struct link_sample){ "e\033[2J", .speed = NAN };
	assert_string_equal(findings(), "unknown_link_speed");
	assert_true(says("The speed of e\\x1b[2J is unknown"));
}

static void a_kernel_without_perf(void **unused)
{
	facts.sampler_errno = ENOSYS;
	assert_string_equal(findings(), "not_loaded sampler_unavailable");
	assert_false(says("--no-module"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(a_healthy_host_has_no_findings, healthy),
		cmocka_unit_test_setup(secure_boot_names_the_enrolment, unloaded),
		cmocka_unit_test_setup(keys_that_cannot_be_seen_are_not_blamed, unloaded),
		cmocka_unit_test_setup(the_cure_for_no_module_follows_what_is_installed, unloaded),
		cmocka_unit_test_setup(a_container_does_not_judge_the_hosts_files, unloaded),
		cmocka_unit_test_setup(a_security_module_can_refuse_root, healthy),
		cmocka_unit_test_setup(hooks_that_the_kernel_lacks, healthy),
		cmocka_unit_test_setup(a_clock_is_slow_by_name_or_by_measure, healthy),
		cmocka_unit_test_setup(only_links_of_unknown_speed_are_named_and_safely, healthy),
		cmocka_unit_test_setup(a_kernel_without_perf, unloaded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
