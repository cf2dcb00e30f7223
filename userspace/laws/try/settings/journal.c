// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "collect/sysfs.h"
#include "laws/try/settings/journal.h"
#include "offloads/catalogue.h"
#include "store/document.h"
#include "store/files/staged_file.h"
#include "util/json.h"

#define LOCK_FILE JOURNAL_FOLDER "/lock"
#define MAX_ITEMS 65536

/* The guard of a trial that was just killed holds the lock until it has restored the settings. */
#define LOCK_TRIES 40
#define LOCK_PAUSE_US 50000

static const struct document_kind kind = { "trial_journal", "laws try", 16 << 20 };

static const char *const kind_names[NR_ITEM_KINDS] = {
	[ITEM_FEATURE] = "feature",	  [ITEM_SIZE] = "size",
	[ITEM_COALESCING] = "coalescing", [ITEM_QUEUE] = "queue",
	[ITEM_FLOW_TABLE] = "flow_table",
};

static struct formatted boot_id(void)
{
	struct formatted id = {};

	read_line(id.text, sizeof(id.text), "/proc/sys/kernel/random/boot_id");
	return id;
}

static uint64_t own_namespace(void)
{
	struct stat status;

	return stat("/proc/self/ns/net", &status) ? 0 : status.st_ino;
}

bool journal_exists(void)
{
	struct document d;
	struct error ignored;
	bool is_stale;

	if (access(JOURNAL_FILE, F_OK))
		return false;
	document_open(&d, &kind, JOURNAL_FILE, &ignored);
	is_stale = strcmp(document_text(&d, d.root, "boot_id"), boot_id().text) != 0;
	return document_close(&d) || !is_stale;
}

enum journal_state journal_state(void)
{
	struct flock lock = { F_WRLCK };
	int fd = open(LOCK_FILE, O_RDONLY | O_CLOEXEC);
	bool is_known = fd >= 0 ? !fcntl(fd, F_OFD_GETLK, &lock) : errno == ENOENT;

	if (fd >= 0)
		close(fd);
	if (fd >= 0 && is_known && lock.l_type != F_UNLCK)
		return JOURNAL_IN_USE;
	if (!journal_exists())
		return JOURNAL_NONE;
	return is_known ? JOURNAL_LEFT : JOURNAL_UNCERTAIN;
}

static enum status cannot_write(const char *path, struct error *error)
{
	bool denied = errno == EACCES || errno == EPERM || errno == EROFS;

	return fail(error, denied ? STATUS_NOT_PERMITTED : STATUS_FAILED,
		    "cannot write %s, which a trial needs to restore the settings: %m; %s", path,
		    denied ? "run laws as root" : "make sure that /run exists and has free space");
}

enum status journal_lock(struct error *error)
{
	uint64_t holder = 0;
	int fd;

	if (!mkdir(JOURNAL_FOLDER, 0755))
		chmod(JOURNAL_FOLDER, 0755);
	else if (errno != EEXIST)
		return cannot_write(JOURNAL_FOLDER, error);
	fd = open(LOCK_FILE, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
	if (fd < 0)
		return cannot_write(LOCK_FILE, error);
	for (int i = 0; i < LOCK_TRIES; i++) {
		if (!fcntl(fd, F_OFD_SETLK, &(struct flock){ F_WRLCK })) {
			dprintf(fd, "%-10d\n", getpid());
			return STATUS_OK;
		}
		usleep(LOCK_PAUSE_US);
	}
	close(fd);
	read_number(&holder, LOCK_FILE);
	return fail(
		error, STATUS_FAILED,
		"another trial is running, as process %u; wait for it, or end it with 'kill %u', which restores its settings",
		(unsigned int)holder, (unsigned int)holder);
}

static struct json_object *to_document(const struct change *change)
{
	struct json_object *root = document_new(kind.name), *list;

	add_text(root, "name", change->name);
	add_text(root, "boot_id", boot_id().text);
	add_count(root, "netns", own_namespace(), true);
	list = add_list(root, "settings");
	for_each(item, change->items, change->count) {
		struct json_object *row = add_row(list);

		add_text(row, "kind", kind_names[item->kind]);
		add_count(row, "ifindex", item->ifindex, true);
		add_text(row, "device", item->device);
		add_text(row, "name", item->name);
		add_count(row, "before", item->before, true);
		add_count(row, "after", item->after, true);
	}
	return root;
}

enum status journal_write(const struct change *change, struct error *error)
{
	struct staged_file staged = { { JOURNAL_FILE } };
	struct json_object *root = to_document(change);
	int fd = staged_open(&staged, JOURNAL_FOLDER, 0644);
	bool written = fd >= 0 && dprintf(fd, "%s\n", document_to_string(root, false)) > 0 &&
		       staged_publish(&staged, true);
	enum status status = written ? STATUS_OK : cannot_write(JOURNAL_FILE, error);

	staged_discard(&staged);
	if (fd >= 0)
		close(fd);
	json_object_put(root);
	return status;
}

void journal_remove(void)
{
	unlink(JOURNAL_FILE);
}

static void read_item(struct document *d, struct json_object *row, struct item *item)
{
	const char *text = document_text(d, row, "kind");
	const char *const *name = FIND(n, kind_names, NR_ITEM_KINDS, !strcmp(*n, text));

	item->kind = name ? (enum item_kind)(name - kind_names) : ITEM_FEATURE;
	item->ifindex = (unsigned int)document_number(d, row, "ifindex", 0, INT_MAX);
	APPEND(item->device, "%s", document_text(d, row, "device"));
	APPEND(item->name, "%s", document_text(d, row, "name"));
	item->before = (uint32_t)document_number(d, row, "before", 0, UINT32_MAX);
	item->after = (uint32_t)document_number(d, row, "after", 0, UINT32_MAX);
	if (!name || strchr(item->name, '/'))
		document_reject(d, "it has an unknown setting");
}

enum status journal_read(struct change *change, struct error *error)
{
	const struct offload_rule *rule;
	struct json_object *list;
	struct document d;
	uint64_t netns;
	size_t count;

	document_open(&d, &kind, JOURNAL_FILE, error);
	rule = catalogue_find(document_text(&d, d.root, "name"));
	*change = (struct change){ rule ? rule->name : "a setting" };
	netns = (uint64_t)document_number(&d, d.root, "netns", 0, 0x1p53);
	count = document_list(&d, d.root, "settings", 1, MAX_ITEMS, &list);
	for (size_t i = 0; i < count; i++)
		read_item(&d, json_object_array_get_idx(list, i),
			  PUSH(change->items, change->count));
	if (document_close(&d))
		return fail(
			error, STATUS_FAILED,
			"%s is damaged, or is from another release of laws; restore the settings that it lists by hand or by a reboot, and then delete it",
			JOURNAL_FILE);
	if (netns != own_namespace())
		return fail(
			error, STATUS_FAILED,
			"the trial ran in the network namespace %llu, so run 'laws try --restore' there; 'lsns -t net' lists the namespaces. If that one is gone, delete %s",
			(unsigned long long)netns, JOURNAL_FILE);
	return STATUS_OK;
}

enum status journal_restore(struct change *change, struct error *error)
{
	enum status status = change_undo(change, error);

	if (!status)
		journal_remove();
	return status;
}
