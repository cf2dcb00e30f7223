// SPDX-License-Identifier: GPL-2.0-only
/* laws.ko on disk, and whether the kernel would take it, found out without trying to load it. */
#include <ctype.h>
#include <fcntl.h>
#include <glob.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "laws/doctor/read_checkup.h"
#include "collect/sysfs.h"

#define SECURE_BOOT "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
#define HEX_SIZE 8192 /* of a certificate */

/* How a certificate's subject key identifier begins, and the digits that follow. */
#define KEY_ID_TAG "0603551d0e04160414"
#define KEY_ID_DIGITS 40

/* One field, or "". modinfo reads every compression and signature that this system's modules have. */
static bool modinfo(char *value, size_t size, const char *field, const char *module)
{
	static const char *const programs[] = { "/sbin/modinfo", "/usr/sbin/modinfo", "modinfo" };
	const char *arguments[] = { "modinfo", "-F", field, module, NULL };
	posix_spawn_file_actions_t actions;
	int ends[2], status = -1, err = -1;
	FILE *answer;
	pid_t pid;

	*value = '\0';
	if (pipe2(ends, O_CLOEXEC))
		return false;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	for (size_t i = 0; err && i < ARRAY_SIZE(programs); i++)
		err = posix_spawnp(&pid, programs[i], &actions, NULL, (char **)arguments, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);

	answer = must(fdopen(ends[0], "r"));
	if (fgets(value, (int)size, answer))
		value[strcspn(value, "\n")] = '\0';
	while (fgetc(answer) != EOF)
		;
	fclose(answer);
	return !err && waitpid(pid, &status, 0) == pid && !status;
}

/* Where make install and DKMS put it. Prefers the running kernel's, and then the last by name. */
static void search(const char *release, struct module_file *file)
{
	glob_t found = {};

	glob("/lib/modules/*/{extra,updates,updates/dkms}/laws.ko{,.gz,.xz,.zst}", GLOB_BRACE, NULL,
	     &found);
	for (size_t i = 0; i < found.gl_pathc && !*file->path; i++) {
		const char *name = found.gl_pathv[i] + strlen("/lib/modules/");

		snprintf(file->built_for, sizeof(file->built_for), "%.*s", (int)strcspn(name, "/"),
			 name);
		if (!strcmp(file->built_for, release))
			append(file->path, sizeof(file->path), "%s", found.gl_pathv[i]);
	}
	globfree(&found);
}

static void locate(const char *release, struct module_file *file)
{
	char magic[256];

	file->indexed = modinfo(file->path, sizeof(file->path), "filename", "laws");
	if (!file->indexed)
		search(release, file);
	if (!*file->path)
		return;
	modinfo(magic, sizeof(magic), "vermagic", file->path);
	magic[strcspn(magic, " ")] = '\0';
	*file->built_for = '\0';
	/* Enterprise kernels keep modules of other, compatible releases in weak-updates. */
	if (strcmp(magic, release) != 0 && !strstr(file->path, "/weak-updates/"))
		append(file->built_for, sizeof(file->built_for), "%s", magic);
}

static void read_as_hex(char hex[HEX_SIZE], const char *path)
{
	FILE *file = fopen(path, "re");
	size_t used = 0;
	int byte;

	*hex = '\0';
	while (file && used + 2 < HEX_SIZE && (byte = fgetc(file)) != EOF)
		used += snprintf(hex + used, 3, "%02x", byte);
	if (file)
		fclose(file);
}

/*
 * Every key that DKMS makes has the same name, so the name does not tell an enrolled one from its
 * successor. A signature gives its certificate's serial number, and that gives the key's identifier.
 */
static void identify_key(struct module_file *file, char *id, size_t size)
{
	static const char *const usual[] = { "/var/lib/dkms/mok.pub",
					     "/var/lib/shim-signed/mok/MOK.der" };
	char printed[128], serial[128] = "", hex[HEX_SIZE];

	snprintf(id, size, " %s: ", file->signer);
	modinfo(printed, sizeof(printed), "sig_key", file->path);
	for (const char *digit = printed; *digit; digit++)
		if (isxdigit((unsigned char)*digit))
			append(serial, sizeof(serial), "%c", tolower((unsigned char)*digit));

	for (size_t i = 0; i < ARRAY_SIZE(usual) && *serial && !*file->certificate; i++) {
		const char *tag;

		read_as_hex(hex, usual[i]);
		if (!strstr(hex, serial))
			continue;
		append(file->certificate, sizeof(file->certificate), "%s", usual[i]);
		tag = strstr(hex, KEY_ID_TAG);
		if (tag)
			snprintf(id, size, ": %.*s", KEY_ID_DIGITS, tag + strlen(KEY_ID_TAG));
	}
}

/* The list has only the keys that this process may see, so one with no certificate says nothing. */
static enum answer kernel_has_key(const char *id)
{
	FILE *keys = fopen("/proc/keys", "re");
	enum answer answer = ANSWER_UNKNOWN;
	char line[1024];

	while (keys && answer != ANSWER_YES && fgets(line, sizeof(line), keys))
		if (strstr(line, " asymmetri"))
			answer = strstr(line, id) ? ANSWER_YES : ANSWER_NO;
	if (keys)
		fclose(keys);
	return answer;
}

static void read_signature(struct module_file *file)
{
	char id[sizeof(file->signer) + 8];

	if (!*file->path || !modinfo(file->signer, sizeof(file->signer), "signer", file->path))
		return;
	if (!*file->signer) {
		file->is_signed = file->trusted = ANSWER_NO;
		return;
	}
	file->is_signed = ANSWER_YES;
	identify_key(file, id, sizeof(id));
	file->trusted = kernel_has_key(id);
}

static void read_rules(struct module_file *file)
{
	char text[HEX_SIZE];
	uint64_t value;

	file->loading_disabled = read_number(&value, "/proc/sys/kernel/modules_disabled") && value;
	read_line(text, sizeof(text), "/sys/module/module/parameters/sig_enforce");
	file->signatures_enforced = *text == 'Y';

	read_line(text, sizeof(text), "/sys/kernel/security/lockdown");
	if (!strstr(text, "[none]"))
		sscanf(text, "%*[^[][%23[^]]", file->lockdown);

	/* Four bytes of attributes, and then the value. */
	read_as_hex(text, SECURE_BOOT);
	file->secure_boot = strlen(text) == 10 && !strcmp(text + 8, "01");
}

void read_module_file(const char *release, struct module_file *file)
{
	file->has_directory = path_exists("/lib/modules/%s", release);
	file->has_headers = path_exists("/lib/modules/%s/build/Makefile", release);
	file->has_dkms_source = path_exists("/usr/src/laws-" LAWS_VERSION "/dkms.conf");
	locate(release, file);
	read_rules(file);
	if (file->signatures_enforced || *file->lockdown)
		read_signature(file);
}
