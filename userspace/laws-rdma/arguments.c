// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "util/parse.h"
#include "laws-rdma/arguments.h"

static struct error problem;

const char *parse_between(const char *text, uint64_t least, uint64_t most, uint64_t *number)
{
	*number = 0;
	if ((!strcmp(text, "0") || !parse_count(text, number)) && *number >= least &&
	    *number <= most)
		return NULL;
	fail(&problem, STATUS_USAGE, "write a whole number from %lu to %lu", (unsigned long)least,
	     (unsigned long)most);
	return problem.message;
}

const char *parse_size(const char *text, uint64_t most, uint64_t *bytes)
{
	char *unit;
	double size = (double)strtoull(text, &unit, 10);

	if (isdigit((unsigned char)*text) && size) {
		int prefix = tolower((unsigned char)*(unit += strspn(unit, " ")));

		if (prefix == 'k' || prefix == 'm') {
			size *= prefix == 'k' ? 0x1p10 : 0x1p20;
			unit += 1 + (tolower((unsigned char)unit[1]) == 'i');
		}
		if ((!*unit || !strcasecmp(unit, "b")) && size <= (double)most) {
			*bytes = (uint64_t)size;
			return NULL;
		}
	}
	fail(&problem, STATUS_USAGE,
	     "write a whole number of bytes from 1 to %lu; K is 1024 and M is 1024K",
	     (unsigned long)most);
	return problem.message;
}

const char *parse_device(const char *text, struct port_spec *choice)
{
	size_t length = strcspn(text, ":/");
	uint64_t port = 0;

	if (!length || length >= sizeof(choice->device) ||
	    (text[length] && parse_between(text + length + 1, 1, UINT8_MAX, &port)))
		return "write it as NAME or NAME:PORT, such as mlx5_0:1";
	snprintf(choice->device, sizeof(choice->device), "%.*s", (int)length, text);
	choice->port = port;
	return NULL;
}

/* Takes the next item of a list into @item, with hyphens as underscores. False at the end. */
static bool take_item(const char **list, char *item, size_t size)
{
	size_t length;

	*list += strspn(*list, ", ");
	length = strcspn(*list, ", ");
	snprintf(item, size, "%.*s", (int)length, *list);
	for (; (item = strchr(item, '-')); item++)
		*item = '_';
	*list += length;
	return length;
}

const char *parse_designs(const char *text, unsigned int *designs)
{
	char item[32];
	int design = NR_DESIGNS;

	for (*designs = 0; take_item(&text, item, sizeof(item)); *designs |= 1U << design) {
		for (design = 0; design < NR_DESIGNS && strcasecmp(item, design_name(design)) != 0;)
			design++;
		if (design == NR_DESIGNS)
			break;
	}
	if (design < NR_DESIGNS)
		return NULL;
	fail(&problem, STATUS_USAGE, "list some of");
	for (design = 0; design < NR_DESIGNS; design++)
		append(problem.message, sizeof(problem.message), "%s%s", design ? "," : " ",
		       design_name(design));
	return problem.message;
}

const char *parse_hit_rates(const char *text, struct request *request)
{
	static const char malformed[] = "list up to 8 whole percentages, such as 100%,90%,0%";
	char item[32];

	request->hit_percents[0] = 100;
	request->nr_hit_rates = 1;
	if (!text[strspn(text, ", ")])
		return malformed;
	while (take_item(&text, item, sizeof(item))) {
		size_t i = 0;
		uint64_t percent;
		double share;

		if (parse_share(item, &share) || fabs(remainder(share * 100, 1)) > 1e-6)
			return malformed;
		percent = llround(share * 100);
		while (i < request->nr_hit_rates && request->hit_percents[i] != percent)
			i++;
		if (i == MAX_HIT_RATES)
			return malformed;
		request->hit_percents[i] = percent;
		request->nr_hit_rates += i == request->nr_hit_rates;
	}
	return NULL;
}
