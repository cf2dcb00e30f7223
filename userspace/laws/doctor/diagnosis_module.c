// SPDX-License-Identifier: GPL-2.0-only
/* Why the module is not loaded: there is none, the kernel would refuse it, or nobody has asked. */
#include "laws/doctor/diagnosis.h"

static void prescribe_build(struct check *check, const struct checkup *facts)
{
	const struct module_file *file = &facts->file;

	if (!file->has_directory) {
		check_cure(
			check,
			"The running kernel has no directory in /lib/modules, as happens when its package is replaced. Reboot into a kernel that is installed.");
		return;
	}
	if (!file->has_headers) {
		check_cure(check,
			   "Install this kernel's headers (on Fedora and RHEL, kernel-devel).");
		check_command(check, "sudo apt install linux-headers-%s", facts->release);
	}
	if (file->has_dkms_source) {
		check_cure(check, "Have DKMS build the module.");
		check_command(check, "sudo dkms install laws/" LAWS_VERSION " -k %s",
			      facts->release);
	} else {
		check_cure(check, "Install the laws-dkms package, or build it in the source tree.");
		check_command(check, "make && sudo make install");
	}
}

static void check_module(struct check *check, const struct checkup *facts, bool refused)
{
	const struct module_file *file = &facts->file;
	bool contained = facts->foreign_network || facts->foreign_pids || facts->foreign_users;

	if (facts->loaded) {
		check_is(check, HEALTH_OK, NULL, "Loaded.");
	} else if (file->loading_disabled) {
		check_is(check, HEALTH_PROBLEM, "loading_disabled",
			 "Not loaded, and kernel.modules_disabled forbids loading until a reboot.");
		check_cure(check, "Have it loaded at boot, before that is set, and reboot.");
		check_command(check, "echo laws | sudo tee /etc/modules-load.d/laws.conf");
	} else if (!file->has_directory && contained) {
		check_is(check, HEALTH_PROBLEM, "not_loaded",
			 "Not loaded. The host's modules cannot be seen from this container.");
		check_cure(check, "Install laws-dkms on the host, and load it there.");
		check_command(check, "sudo modprobe laws");
	} else if (*file->built_for) {
		check_is(check, HEALTH_PROBLEM, "not_built",
			 "It was built for %s, and this kernel is %s.", file->built_for,
			 facts->release);
		prescribe_build(check, facts);
	} else if (!*file->path) {
		check_is(check, HEALTH_PROBLEM, "not_built", "No laws.ko is installed for %s.",
			 facts->release);
		prescribe_build(check, facts);
	} else {
		check_is(check, HEALTH_PROBLEM, "not_loaded", "%s is installed%s but not loaded.",
			 file->path, file->indexed ? "" : ", unknown to modprobe,");
		check_cure(check, refused ? "Load it, once the kernel accepts its signature." :
					    "Load it.");
		if (!file->indexed)
			check_command(check, "sudo depmod");
		check_command(check, "sudo modprobe laws");
	}
}

static void prescribe_signing(struct check *check, const struct module_file *file)
{
	if (file->is_signed == ANSWER_NO)
		check_cure(
			check,
			"Sign it: laws-dkms does so, or use the kernel's scripts/sign-file with a key of your own.");
	check_cure(
		check,
		"Enrol the key's certificate, then reboot and choose \"Enroll MOK\" at the console.");
	if (!file->secure_boot)
		check_cure(
			check,
			file->signatures_enforced ?
				"Secure Boot is not on, and enrolled keys count only with it: turn it on, or boot without module.sig_enforce." :
				"Secure Boot is not on, and enrolled keys count only with it: turn it on, or boot without lockdown=.");
	check_cure(check, "The manual's secure-boot.md has the steps.");
	check_command(check, "sudo mokutil --import %s",
		      *file->certificate ? file->certificate : "CERTIFICATE.der");
}

/* The kernel looks at sig_enforce before lockdown, and the two refuse with different errors. */
static void check_signature(struct check *check, const struct checkup *facts)
{
	const struct module_file *file = &facts->file;
	char flaw[200] = "";

	if (facts->loaded) {
		check_is(check, HEALTH_OK, NULL, "The kernel has accepted the module.");
		return;
	}
	if (!file->signatures_enforced && !*file->lockdown) {
		check_is(check, HEALTH_OK, NULL, "This kernel demands none.");
		return;
	}
	if (file->trusted == ANSWER_YES) {
		check_is(check, HEALTH_OK, NULL, "Signed by \"%s\", whose key the kernel has.",
			 file->signer);
		return;
	}
	if (file->trusted == ANSWER_UNKNOWN) {
		check_is(check, HEALTH_UNKNOWN, NULL, "This kernel demands a trusted one. %s",
			 file->is_signed == ANSWER_YES ?
				 "Only the host's root can see which keys it trusts." :
				 "There is no module here that modinfo can read.");
		return;
	}

	if (file->is_signed == ANSWER_YES)
		append(flaw, sizeof(flaw), "is signed by \"%s\", whose key is not enrolled",
		       file->signer);
	else
		append(flaw, sizeof(flaw), "is unsigned");
	if (file->signatures_enforced)
		check_is(
			check, HEALTH_PROBLEM, "key_rejected",
			"This kernel enforces signatures%s, and the module %s. modprobe says \"Key was rejected by service\".",
			file->secure_boot ? " under Secure Boot" : "", flaw);
	else
		check_is(
			check, HEALTH_PROBLEM, "lockdown",
			"This kernel is locked down (%s), and the module %s. modprobe says \"Operation not permitted\", even to root.",
			file->lockdown, flaw);
	prescribe_signing(check, file);
}

void diagnose_module(struct diagnosis *d)
{
	struct check *signature = &d->checks[SUBJECT_SIGNATURE];

	check_signature(signature, d->facts);
	check_module(&d->checks[SUBJECT_MODULE], d->facts, signature->health == HEALTH_PROBLEM);
}
