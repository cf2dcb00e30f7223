// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "util/json.h"
#include "store/document.h"
#include "store/profile.h"

#define MAX_FACTOR 1e6 /* the largest factor by which a change may multiply a cost */

static const struct document_kind kind = { "change_profile",
					   "laws compare BEFORE AFTER --save FILE", 1 << 20,
					   &rdma_profile_kind };

void change_profile_add_settings(struct json_object *to, const struct change_profile *profile)
{
	struct json_object *list = add_list(to, "settings");

	for_each(setting, profile->settings, profile->nr_settings) {
		struct json_object *row = add_row(list);

		add_text(row, "name", setting->name);
		add_text(row, "before", setting->before);
		add_text(row, "after", setting->after);
	}
}

void change_profile_write(FILE *out, const struct change_profile *profile)
{
	struct json_object *root = document_new(kind.name);

	add_number(root, "offload_share", profile->share.value);
	add_number(root, "offload_share_margin", profile->share.margin);
	add_number(root, "a_change_share", profile->a_change);
	add_number(root, "call_bytes", profile->call_bytes);
	add_number(root, "sent_share", profile->sent_share);
	change_profile_add_settings(root, profile);
	document_print_and_free(out, root, false);
}

/* The key may be null but not missing, so that a misspelt key is noticed. */
static double number_or_unknown(struct document *d, const char *key, double max)
{
	struct json_object *value;

	if (json_object_object_get_ex(d->root, key, &value) && !value)
		return NAN;
	return document_number(d, d->root, key, 0, max);
}

static void parse_change_profile(struct document *d, struct change_profile *profile)
{
	struct json_object *list;

	*profile = (struct change_profile){};
	profile->share.value = document_number(d, d->root, "offload_share", -MAX_FACTOR, 1);
	profile->share.margin = number_or_unknown(d, "offload_share_margin", MAX_FACTOR);
	profile->a_change = document_number(d, d->root, "a_change_share", -MAX_FACTOR, MAX_FACTOR);
	profile->call_bytes = number_or_unknown(d, "call_bytes", 0x1p32);
	profile->sent_share = number_or_unknown(d, "sent_share", 1);
	profile->nr_settings = document_list(d, d->root, "settings", 0, MAX_SETTINGS, &list);
	for (size_t i = 0; i < profile->nr_settings; i++) {
		struct json_object *row = json_object_array_get_idx(list, i);
		struct setting_change *setting = &profile->settings[i];

		APPEND(setting->name, "%s", document_text(d, row, "name"));
		APPEND(setting->before, "%s", document_text(d, row, "before"));
		APPEND(setting->after, "%s", document_text(d, row, "after"));
	}
}

enum status profile_read(const char *path, struct profiles *profiles, struct error *error)
{
	struct document d;

	document_open(&d, &kind, path, error);
	if (d.kind == &kind ? profiles->has_change : profiles->has_rdma)
		document_reject(
			&d,
			"another --profile already gave a profile of this kind; give only one of each kind");
	if (d.kind == &kind) {
		parse_change_profile(&d, &profiles->change);
		profiles->has_change = true;
	} else {
		rdma_profile_parse(&d, &profiles->rdma);
		profiles->has_rdma = true;
	}
	return document_close(&d);
}
