// SPDX-License-Identifier: GPL-2.0-only
/* Mostly the hosts that a guest cannot imitate. tests/guest/doctor.sh covers the others. */
#include "unit.h"

#include <errno.h>

#include "laws/doctor/diagnosis.h"

static struct host_facts facts;
static struct diagnosis diagnosis;
static struct hook_info hooks[5];
static struct link_sample links[2];

static int healthy(void **unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++)
		hooks[i] = (struct hook_info){ .name = { 'h', (char)('0' + i) }, .live = true };
	links[0] = (struct link_sample){ "eth0", .speed = 25e9 };
	links[1] = (struct link_sample){ "eth1", .speed = 1e9 };
	facts = (struct host_facts){
		.release = "6.1.0-9",
		.loaded = true,
		.has_net_admin = true,
		.snapshot = { .hooks = hooks, .nr_hooks = 5, .links = links, .nr_links = 2 },
		.clock_source = "tsc",
		.clock_sources = "tsc hpet acpi_pm ",
		.clock_read_ns = 20,
	};
	return 0;
}

static int unloaded(void **unused)
{
	healthy(NULL);
	facts.loaded = false;
	facts.watch_status = STATUS_NO_MODULE;
	facts.snapshot.nr_hooks = 0;
	facts.file = (struct module_file){ .has_directory = true,
					   .has_headers = true,
					   .path = "/lib/modules/6.1.0-9/extra/laws.ko",
					   .indexed = true };
	return 0;
}

/* Returns the codes. Every warning and problem must have a fix, and nothing else a code. */
static const char *codes_found(void)
{
	static char codes[200];

	*codes = '\0';
	diagnose(&diagnosis, &facts);
	for (const struct check *c = diagnosis.checks; c < diagnosis.checks + NR_CHECKS; c++) {
		assert_true(*c->message);
		assert_int_equal(c->status >= CHECK_WARNING, !!c->code);
		assert_int_equal(!!*c->fix, !!c->code);
		assert_true(strlen(c->fix) + 1 < sizeof(c->fix));
		if (c->code)
			append(codes, sizeof(codes), "%s%s", *codes ? " " : "", c->code);
	}
	return codes;
}

static char text[8192];

/* Whether the text output has these words, however its lines are wrapped. */
static bool says(const char *words)
{
	FILE *out = must(fmemopen(text, sizeof(text), "w"));
	char *to = text;

	diagnosis_print_text(out, &diagnosis, (struct style){});
	fclose(out);
	for (const char *from = text; *from; from++)
		if (*from != '\n' && *from != ' ')
			*to++ = *from;
		else if (to > text && to[-1] != ' ')
			*to++ = ' ';
	*to = '\0';
	return strstr(text, words);
}

static void a_healthy_host_passes_every_check(void **unused)
{
	assert_string_equal(codes_found(), "");
	assert_true(says("eth0 25 Gb/s, eth1 1 Gb/s."));
	assert_true(says("laws can measure this host."));
}

static void secure_boot_explains_how_to_enrol_the_key(void **unused)
{
	facts.file.secure_boot = facts.file.signatures_enforced = true;
	append(facts.file.lockdown, sizeof(facts.file.lockdown), "integrity");
	append(facts.file.certificate, sizeof(facts.file.certificate), "/var/lib/dkms/mok.pub");
	facts.file.is_signed = TRISTATE_YES;
	facts.file.trusted = TRISTATE_NO;
	assert_string_equal(codes_found(), "not_loaded key_rejected");
	assert_true(says("under Secure Boot") && says("mokutil --import /var/lib/dkms/mok.pub"));
	assert_false(says("Sign the module") || says("Secure Boot, which is off"));

	facts.file.is_signed = TRISTATE_NO;
	facts.file.secure_boot = false;
	codes_found();
	assert_true(says("Sign the module") && says("Secure Boot, which is off") &&
		    says("boot without module.sig_enforce"));
}

static void hidden_keys_leave_the_signature_unknown(void **unused)
{
	facts.file.signatures_enforced = true;
	facts.file.is_signed = TRISTATE_YES;
	assert_string_equal(codes_found(), "not_loaded");
	assert_int_equal(diagnosis.checks[SIGNATURE_CHECK].status, CHECK_UNKNOWN);
	assert_int_equal(diagnosis.checks[HOOKS_CHECK].status, CHECK_UNKNOWN);
}

static void the_fix_for_a_missing_module_depends_on_what_is_installed(void **unused)
{
	*facts.file.path = '\0';
	assert_string_equal(codes_found(), "not_built");
	assert_true(says("make install") && !says("linux-headers"));

	facts.file.has_dkms_source = true;
	facts.file.has_headers = false;
	codes_found();
	assert_true(
		says("linux-headers-6.1.0-9 sudo dkms install laws/" LAWS_VERSION " -k 6.1.0-9"));

	facts.file.has_directory = false;
	codes_found();
	assert_true(says("Reboot into a kernel") && !says("dkms install"));
}

static void a_container_does_not_report_the_module_as_not_built(void **unused)
{
	facts.file = (struct module_file){};
	facts.other_net_ns = facts.other_pid_ns = true;
	facts.snapshot.nr_links = 0;
	assert_string_equal(codes_found(), "not_loaded wrong_namespace");
	assert_true(says("differ here: network, pid.") && !says("--no-module"));
}

static void a_security_module_can_refuse_root(void **unused)
{
	facts.watch_status = STATUS_NOT_PERMITTED;
	facts.snapshot.nr_hooks = 0;
	assert_string_equal(codes_found(), "no_permission");
	assert_true(says("SELinux"));
}

static void hooks_that_the_kernel_lacks(void **unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++)
		hooks[i].error = ENOENT;
	assert_string_equal(codes_found(), "missing_hooks");
	assert_true(says("hooks warning The module cannot hook h0, h1, h2 and 2 more."));
	assert_true(says("renamed or inlined") && says("see the warnings"));

	facts.watch_status = STATUS_NO_MODULE;
	codes_found();
	assert_true(says("hooks problem") && !says("can measure"));
}

static void a_slow_clock_is_detected_by_name_or_by_timing(void **unused)
{
	facts.clock_read_ns = 1500;
	assert_string_equal(codes_found(), "slow_clock");
	assert_true(says("No faster clock") && !says("echo tsc"));

	facts.clock_read_ns = 0;
	snprintf(facts.clock_source, sizeof(facts.clock_source), "refined-jiffies");
	assert_string_equal(codes_found(), "slow_clock");
	assert_true(says("each timer tick") && says("echo tsc |"));

	snprintf(facts.clock_source, sizeof(facts.clock_source), "acpi_pm");
	snprintf(facts.clock_sources, sizeof(facts.clock_sources), "tsc-early kvm-clock acpi_pm");
	assert_string_equal(codes_found(), "slow_clock");
	assert_true(says("echo kvm-clock |"));
}

static void only_links_of_unknown_speed_are_named_and_names_are_escaped(void **unused)
{
	links[1] = (struct link_sample){ "e\033[2J", .speed = NAN };
	assert_string_equal(codes_found(), "unknown_link_speed");
	assert_true(says("The speed of e\\x1b[2J is unknown"));
}

static void a_kernel_without_perf(void **unused)
{
	facts.sampler_errno = ENOSYS;
	assert_string_equal(codes_found(), "not_loaded sampler_unavailable");
	assert_false(says("--no-module"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(a_healthy_host_passes_every_check, healthy),
		cmocka_unit_test_setup(secure_boot_explains_how_to_enrol_the_key, unloaded),
		cmocka_unit_test_setup(hidden_keys_leave_the_signature_unknown, unloaded),
		cmocka_unit_test_setup(the_fix_for_a_missing_module_depends_on_what_is_installed,
				       unloaded),
		cmocka_unit_test_setup(a_container_does_not_report_the_module_as_not_built,
				       unloaded),
		cmocka_unit_test_setup(a_security_module_can_refuse_root, healthy),
		cmocka_unit_test_setup(hooks_that_the_kernel_lacks, healthy),
		cmocka_unit_test_setup(a_slow_clock_is_detected_by_name_or_by_timing, healthy),
		cmocka_unit_test_setup(only_links_of_unknown_speed_are_named_and_names_are_escaped,
				       healthy),
		cmocka_unit_test_setup(a_kernel_without_perf, unloaded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
