// SPDX-License-Identifier: GPL-2.0-only
/* Finds the modules on disk, and works out whether the kernel would accept them, without loading. */
#include <glob.h>
#include <libkmod.h>
#include <stdlib.h>
#include <string.h>

#include "collect/sysfs.h"
#include "laws/doctor/facts.h"

#define SECURE_BOOT "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"

/* In a DER certificate, these bytes come just before the 20-byte subject key identifier. */
#define KEY_ID_TAG "\x06\x03\x55\x1d\x0e\x04\x16\x04\x14"
#define TAG_BYTES (sizeof(KEY_ID_TAG) - 1)
#define KEY_ID_BYTES 20

#define SIGNATURE_MARK "~Module signature appended~\n"

/* Returns a field of the module, as "modinfo -F" would print it, or "". */
static const char *info_field(const struct kmod_list *info, const char *key)
{
	const struct kmod_list *entry;

	kmod_list_foreach(entry, info)
		if (!strcmp(kmod_module_info_get_key(entry), key))
			return kmod_module_info_get_value(entry);
	return "";
}

/*
 * Looks where "make install" and DKMS put the module. If only other kernels have it, built_for
 * names the last of them.
 */
static void search_directories(const char *release, struct module_file *file)
{
	glob_t found = {};

	glob("/lib/modules/*/{extra,updates,updates/dkms}/laws.ko{,.gz,.xz,.zst}", GLOB_BRACE, NULL,
	     &found);
	for (size_t i = 0; i < found.gl_pathc && !*file->path; i++) {
		sscanf(found.gl_pathv[i], "/lib/modules/%71[^/]", file->built_for);
		if (!strcmp(file->built_for, release))
			APPEND(file->path, "%s", found.gl_pathv[i]);
	}
	globfree(&found);
}

/* Returns the module that modprobe would load, or NULL. The index may list a file that is gone. */
static struct kmod_module *find_indexed(struct kmod_ctx *kmod, const char *name)
{
	struct kmod_module *module = NULL;
	const char *path;

	/* This succeeds for any name. The path then comes from depmod's index, or is NULL. */
	kmod_module_new_from_name(kmod, name, &module);
	path = kmod_module_get_path(module);
	if (path && path_exists("%s", path))
		return module;
	kmod_module_unref(module);
	return NULL;
}

static void find_module(struct kmod_ctx *kmod, const char *release, struct module_file *file)
{
	struct kmod_module *module = find_indexed(kmod, "laws");

	file->indexed = module;
	if (module)
		APPEND(file->path, "%s", kmod_module_get_path(module));
	else
		search_directories(release, file);
	kmod_module_unref(module);
}

static void read_vermagic(const char *vermagic, const char *release, struct module_file *file)
{
	snprintf(file->built_for, sizeof(file->built_for), "%.*s", (int)strcspn(vermagic, " "),
		 vermagic);
	/* Enterprise kernels keep modules built for other, compatible releases in weak-updates. */
	if (!strcmp(file->built_for, release) || strstr(file->path, "/weak-updates/"))
		*file->built_for = '\0';
}

/*
 * Sets @id to text that identifies the signing key in /proc/keys. The signer's name is only a
 * fallback, because DKMS gives the same name to every key that it makes. The signature has the
 * @serial number of its certificate, and the certificate has the key's identifier.
 */
static void identify_key(struct module_file *file, const char *serial, char *id, size_t size)
{
	static const char *const certificates[] = { "/var/lib/dkms/mok.pub",
						    "/var/lib/shim-signed/mok/MOK.der" };
	char der[4096], wanted[64];
	size_t count = 0;

	/* libkmod gives the serial number as "1A:2B:...". */
	for (char *end; *serial && count < sizeof(wanted); serial = end + !!*end)
		wanted[count++] = (char)strtoul(serial, &end, 16);

	snprintf(id, size, " %s: ", file->signer);
	for (size_t i = 0; i < ARRAY_SIZE(certificates) && count && !*file->certificate; i++) {
		size_t length = read_text(der, sizeof(der), "%s", certificates[i]);
		const unsigned char *tag = memmem(der, length, KEY_ID_TAG, TAG_BYTES);

		if (!memmem(der, length, wanted, count))
			continue;
		APPEND(file->certificate, "%s", certificates[i]);
		if (!tag || tag + TAG_BYTES + KEY_ID_BYTES > (unsigned char *)der + length)
			continue;
		snprintf(id, size, ": ");
		for (size_t at = 0; at < KEY_ID_BYTES; at++)
			append(id, size, "%02x", tag[TAG_BYTES + at]);
	}
}

/* /proc/keys lists only the keys that this process may see. If it lists none, we cannot tell. */
static enum tristate kernel_has_key(const char *id)
{
	FILE *keys = open_text("/proc/keys");
	enum tristate found = TRISTATE_UNKNOWN;
	char line[1024];

	/* The key type "asymmetric" is truncated to nine characters. */
	while (keys && found != TRISTATE_YES && fgets(line, sizeof(line), keys))
		if (strstr(line, " asymmetri"))
			found = strstr(line, id) ? TRISTATE_YES : TRISTATE_NO;
	if (keys)
		fclose(keys);
	return found;
}

/*
 * Version 30 of libkmod reports no signature if its hash is SHA-3. The file still ends in the
 * kernel's mark. That is hidden in a compressed file, so then ask what the kernel's own build uses.
 */
static enum tristate has_unreadable_signature(const char *release, const char *path)
{
	char end[sizeof(SIGNATURE_MARK)] = "";
	FILE *module;

	if (strcmp(strrchr(path, '.') ?: "", ".ko") != 0) {
		for (int bits = 256; bits <= 512; bits += 128)
			if (path_exists("/lib/modules/%s/build/include/config/MODULE_SIG_SHA3_%d",
					release, bits))
				return TRISTATE_UNKNOWN;
		return TRISTATE_NO;
	}
	module = fopen(path, "re");
	if (!module)
		return TRISTATE_UNKNOWN;
	if (fseek(module, -(long)strlen(SIGNATURE_MARK), SEEK_END) ||
	    !fgets(end, sizeof(end), module))
		*end = '\0';
	fclose(module);
	return strcmp(end, SIGNATURE_MARK) ? TRISTATE_NO : TRISTATE_YES;
}

static void read_signature(const struct kmod_list *info, const char *release,
			   struct module_file *file)
{
	char id[sizeof(file->signer) + 8];

	APPEND(file->signer, "%s", info_field(info, "signer"));
	if (!*file->signer) {
		file->is_signed = has_unreadable_signature(release, file->path);
		file->trusted = file->is_signed == TRISTATE_NO ? TRISTATE_NO : TRISTATE_UNKNOWN;
		return;
	}
	file->is_signed = TRISTATE_YES;
	identify_key(file, info_field(info, "sig_key"), id, sizeof(id));
	file->trusted = kernel_has_key(id);
}

/* libkmod decompresses the file and parses its signature. If it cannot, @info stays empty. */
static void read_module(struct kmod_ctx *kmod, const char *release, struct module_file *file)
{
	struct kmod_module *module = NULL;
	struct kmod_list *info = NULL;

	if (!kmod_module_new_from_path(kmod, file->path, &module))
		kmod_module_get_info(module, &info);
	read_vermagic(info_field(info, "vermagic"), release, file);
	if (info && (file->signatures_enforced || *file->lockdown))
		read_signature(info, release, file);
	kmod_module_info_free_list(info);
	kmod_module_unref(module);
}

static void read_loading_rules(struct module_file *file)
{
	char text[128];
	uint64_t value;

	file->loading_disabled = read_number(&value, "/proc/sys/kernel/modules_disabled") && value;
	read_line(text, sizeof(text), "/sys/module/module/parameters/sig_enforce");
	file->signatures_enforced = *text == 'Y';

	/* "none [integrity] confidentiality" */
	read_line(text, sizeof(text), "/sys/kernel/security/lockdown");
	if (!strstr(text, "[none]"))
		sscanf(text, "%*[^[][%23[^]]", file->lockdown);

	/* An EFI variable is four bytes of attributes, followed by the value. */
	file->secure_boot = read_text(text, sizeof(text), SECURE_BOOT) == 5 && text[4] == 1;
}

/* Whether @user needs a symbol of @core in another version. The kernel would then refuse it. */
static bool versions_differ(const struct kmod_module *user, const struct kmod_module *core)
{
	struct kmod_list *needs = NULL, *exports = NULL, *need, *export;
	bool differ = false;

	kmod_module_get_versions(user, &needs);
	kmod_module_get_symbols(core, &exports);
	kmod_list_foreach(need, needs) {
		kmod_list_foreach(export, exports) {
			uint32_t crc = (uint32_t)kmod_module_symbol_get_crc(export);

			differ |= crc && crc != (uint32_t)kmod_module_version_get_crc(need) &&
				  !strcmp(kmod_module_symbol_get_symbol(export),
					  kmod_module_version_get_symbol(need));
		}
	}
	kmod_module_versions_free_list(needs);
	kmod_module_symbols_free_list(exports);
	return differ;
}

static bool has_field(const struct kmod_module *module, const char *key)
{
	struct kmod_list *info = NULL;
	bool found;

	kmod_module_get_info(module, &info);
	found = *info_field(info, key);
	kmod_module_info_free_list(info);
	return found;
}

static void read_rdma_file(struct kmod_ctx *kmod, struct rdma_file *file)
{
	struct kmod_module *module = find_indexed(kmod, "laws_rdma");
	struct kmod_module *core = module ? find_indexed(kmod, "ib_core") : NULL;

	if (!module) {
		file->state = RDMA_FILE_MISSING;
	} else if (has_field(module, "placeholder")) {
		file->state = RDMA_FILE_PLACEHOLDER;
	} else if (core && versions_differ(module, core)) {
		file->state = RDMA_FILE_MISMATCH;
		APPEND(file->core_path, "%s", kmod_module_get_path(core));
		file->vendor_core = !has_field(core, "intree");
	}
	kmod_module_unref(module);
	kmod_module_unref(core);
}

void module_files_read(struct host_facts *facts)
{
	/* Use the running kernel's directory and, as modinfo does, none of modprobe.d. */
	struct kmod_ctx *kmod = must(kmod_new(NULL, &(const char *){ NULL }));
	struct module_file *file = &facts->file;
	const char *release = facts->release;

	kmod_set_log_fn(kmod, NULL, NULL);
	file->has_directory = path_exists("/lib/modules/%s", release);
	file->has_headers = path_exists("/lib/modules/%s/build/Makefile", release);
	file->has_dkms_source = path_exists("/usr/src/laws-" LAWS_VERSION "/dkms.conf");
	if (!facts->loaded) {
		read_loading_rules(file);
		find_module(kmod, release, file);
	}
	if (*file->path)
		read_module(kmod, release, file);
	/* A container has no directory, and cannot tell what its host has installed. */
	if (!facts->rdma_loaded && file->has_directory)
		read_rdma_file(kmod, &facts->rdma_file);
	kmod_unref(kmod);
}
