// SPDX-License-Identifier: GPL-2.0-only
/* The checks that explain why a module is not loaded: not built, refused, or never asked for. */
#include "laws/doctor/diagnosis.h"

static void suggest_build(struct check *check, const struct host_facts *facts)
{
	const struct module_file *file = &facts->file;

	if (!file->has_directory) {
		check_fix(
			check,
			"The running kernel has no directory in /lib/modules, usually because its package was upgraded or removed. Reboot into a kernel that is installed.");
		return;
	}
	if (!file->has_headers) {
		check_fix(
			check,
			"Install this kernel's headers (on Fedora and RHEL, the kernel-devel package).");
		check_command(check, "sudo apt install linux-headers-%s", facts->release);
	}
	if (file->has_dkms_source) {
		check_fix(check, "Build the module with DKMS.");
		check_command(check, "sudo dkms install laws/" LAWS_VERSION " -k %s",
			      facts->release);
	} else {
		check_fix(
			check,
			"Install the laws-dkms package, or build the module in the laws source tree.");
		check_command(check, "make && sudo make install");
	}
}

void check_module(struct check *check, const struct host_facts *facts)
{
	const struct module_file *file = &facts->file;
	bool in_container = facts->other_net_ns || facts->other_pid_ns || facts->other_user_ns;

	if (facts->loaded) {
		check_pass(check, "The laws module is loaded.");
	} else if (file->loading_disabled) {
		check_set(
			check, CHECK_PROBLEM, "loading_disabled",
			"The laws module is not loaded, and kernel.modules_disabled prevents loading any module until the next reboot.");
		check_fix(
			check,
			"Configure the module to load at boot, before kernel.modules_disabled is set. Then reboot.");
		check_command(check, "echo laws | sudo tee /etc/modules-load.d/laws.conf");
	} else if (!file->has_directory && in_container) {
		check_set(
			check, CHECK_PROBLEM, "not_loaded",
			"The laws module is not loaded, and this container cannot see whether the host has it installed.");
		check_fix(check, "On the host, install the laws-dkms package and load the module.");
		check_command(check, "sudo modprobe laws");
	} else if (*file->built_for) {
		check_set(
			check, CHECK_PROBLEM, "not_built",
			"The installed laws.ko was built for Linux %s, but this host is running %s.",
			file->built_for, facts->release);
		suggest_build(check, facts);
	} else if (!*file->path) {
		check_set(check, CHECK_PROBLEM, "not_built",
			  "No laws.ko is installed for Linux %s.", facts->release);
		suggest_build(check, facts);
	} else {
		check_set(check, CHECK_PROBLEM, "not_loaded", "%s is installed but not loaded.%s",
			  file->path,
			  file->indexed ? "" : " It is also missing from modprobe's index.");
		check_fix(check, file->trusted == TRISTATE_NO ?
					 "Fix the signature problem first. Then load the module." :
					 "Load the module.");
		if (!file->indexed)
			check_command(check, "sudo depmod");
		check_command(check, "sudo modprobe laws");
	}
}

static void suggest_signing(struct check *check, const struct module_file *file)
{
	if (file->is_signed == TRISTATE_NO)
		check_fix(
			check,
			"Sign the module: install laws-dkms, which signs it, or use the kernel's scripts/sign-file with your own key.");
	check_fix(
		check,
		"Enrol the signing key's certificate with the command below, then reboot and choose \"Enroll MOK\" at the console.");
	if (!file->secure_boot) {
		check_fix(
			check,
			"Enrolled keys work only under Secure Boot, which is off. Turn it on, or boot without");
		check_fix(check, file->signatures_enforced ? "module.sig_enforce." :
							     "the lockdown= parameter.");
	}
	check_fix(check, "For the full steps, see secure-boot.md in the manual.");
	check_command(check, "sudo mokutil --import %s",
		      *file->certificate ? file->certificate : "CERTIFICATE.der");
}

/* The kernel tests sig_enforce before lockdown, and each makes modprobe fail with its own error. */
static void report_rejection(struct check *check, const struct module_file *file)
{
	char reason[200] = "unsigned";

	if (file->is_signed == TRISTATE_YES)
		snprintf(reason, sizeof(reason), "signed by \"%s\", whose key is not enrolled",
			 file->signer);
	if (file->signatures_enforced)
		check_set(
			check, CHECK_PROBLEM, "key_rejected",
			"This kernel requires signed modules%s, and the module is %s. modprobe will fail with \"Key was rejected by service\".",
			file->secure_boot ? " under Secure Boot" : "", reason);
	else
		check_set(
			check, CHECK_PROBLEM, "lockdown",
			"This kernel is locked down (%s), and the module is %s. modprobe will fail with \"Operation not permitted\", even for root.",
			file->lockdown, reason);
	suggest_signing(check, file);
}

static const char *why_trust_is_unknown(const struct module_file *file)
{
	if (*file->signer)
		return "The module is signed, but only root on the host can see which keys the kernel trusts.";
	if (file->is_signed == TRISTATE_YES)
		return "The module is signed, but this host's kmod cannot read the signature. Old versions cannot read SHA-3.";
	if (*file->path)
		return "This host's kmod cannot tell whether the module is signed.";
	return "There is no readable laws.ko to check.";
}

void check_signature(struct check *check, const struct host_facts *facts)
{
	const struct module_file *file = &facts->file;

	if (facts->loaded)
		check_pass(check, "The kernel has accepted the module.");
	else if (!file->signatures_enforced && !*file->lockdown)
		check_pass(check, "This kernel does not require signed modules.");
	else if (file->trusted == TRISTATE_YES)
		check_pass(check, "The module is signed by \"%s\", whose key the kernel trusts.",
			   file->signer);
	else if (file->trusted == TRISTATE_NO)
		report_rejection(check, file);
	else
		check_set(check, CHECK_UNKNOWN, NULL, "This kernel requires signed modules. %s",
			  why_trust_is_unknown(file));
}

static void suggest_rdma_rebuild(struct check *check, const struct host_facts *facts)
{
	check_fix(check,
		  "Then load laws_rdma. See \"A vendor's OFED\" in install.md in the manual.");
	if (facts->file.has_dkms_source) {
		check_command(check, "sudo dkms build --force laws/" LAWS_VERSION " -k %s",
			      facts->release);
		check_command(check, "sudo dkms install --force laws/" LAWS_VERSION " -k %s",
			      facts->release);
	} else {
		check_command(check, "make && sudo make install");
	}
}

static void explain_rdma_file(struct check *check, const struct host_facts *facts)
{
	const struct rdma_file *file = &facts->rdma_file;

	switch (file->state) {
	case RDMA_FILE_USABLE:
		check_fix(check, "If this host uses RDMA, load laws_rdma.");
		return;
	case RDMA_FILE_MISSING:
		APPEND(check->message, " modprobe knows no laws_rdma.ko for Linux %s.",
		       facts->release);
		check_fix(check, "If this host uses RDMA, build and install the modules.");
		break;
	case RDMA_FILE_PLACEHOLDER:
		APPEND(check->message,
		       " It failed to build for this kernel, and only a placeholder is installed.");
		check_fix(
			check,
			"Find the first error in the output of make, or in DKMS's make.log under /var/lib/dkms/laws. Correct its cause, and build the modules again.");
		break;
	case RDMA_FILE_MISMATCH:
		APPEND(check->message,
		       " The installed laws_rdma.ko was built against another RDMA core than %s, which is %s. modprobe will fail with \"Invalid argument\".",
		       file->core_path, file->vendor_core ? "a vendor's" : "the kernel's own");
		check_fix(
			check,
			file->vendor_core ?
				"Install the kernel headers of the vendor's OFED (NVIDIA's are in mlnx-ofed-kernel-dkms or mlnx-ofa_kernel-devel), and build the modules again." :
				"Build the modules again.");
		break;
	}
	suggest_rdma_rebuild(check, facts);
}

void check_rdma(struct check *check, const struct host_facts *facts)
{
	if (facts->rdma_loaded) {
		check_pass(check, "The laws_rdma module is loaded.");
	} else if (!facts->snapshot.nr_ports) {
		check_pass(check, "This host has no RDMA device.");
	} else {
		check_set(
			check, CHECK_WARNING, "rdma_not_counted",
			"%s is an RDMA device, but the laws_rdma module is not loaded, so RDMA work will count as application time.",
			facts->snapshot.ports[0].device);
		explain_rdma_file(check, facts);
		check_command(check, "sudo modprobe laws_rdma");
	}
}
