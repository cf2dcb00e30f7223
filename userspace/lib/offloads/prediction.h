/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OFFLOADS_PREDICTION_H
#define LAWS_OFFLOADS_PREDICTION_H

/* The second stage of a report: one list of what each possible change would gain. */
#include "analysis/shape.h"
#include "offloads/remedy.h"
#include "offloads/what_if.h"

/* What it takes to make a change. */
enum requirement {
	REQUIRES_SETTING,
	REQUIRES_NETWORK, /* a setting that the switches and the peers must have too */
	REQUIRES_APPLICATION,
	REQUIRES_PURCHASE,
};

enum applicability {
	APPLICABLE,
	ALREADY_IN_USE,
	NOT_APPLICABLE,
	APPLICABILITY_UNKNOWN, /* something that the rule needs was not measured */
};

/* What a rule of the catalogue says that its change would do. */
struct effect {
	enum applicability applicability;
	enum requirement requirement;
	bool opt_in;			 /* it enters the decision only with --allow */
	double left[NR_PARTS][NR_UNITS]; /* the share of each kind of work that would remain */
	bool udp_apart;			 /* UDP's work follows @udp_left instead */
	double udp_left[NR_PARTS][NR_UNITS];
	double added_ns;      /* new work, per byte */
	struct work added_as; /* the part and unit of the new work, if they are known */
	double cipher_ns;     /* the part of the new work that is in kTLS's ciphers instead */
	double own_saved_ns;  /* per byte, of the application's own work, which is in no part */
	double subpart_saved[NR_SUBPARTS]; /* the share of each that goes; @left includes this */
	struct shape shape;		   /* the calls, packets and frames afterwards */
	double iommu_growth;	    /* in the IOMMU's share of the driver's sending; 1 doubles it */
	double link_gain, cpu_gain; /* new capacity; 1 doubles it */
	double nic_time;	    /* the NIC's time per byte, in units of the measured o */
	char command[768];	    /* that makes the change; empty if there is none */
	char undo[768];		    /* the command that restores what that one changes */
	const struct remedy *remedy;
	unsigned int risks; /* a set of enum risk */
	char needs[96];	    /* what it needs besides the requirement, such as "kTLS; TLS 1.2" */
	char reason[900];
};

struct rule_context;

#define VALIDATED 1 /* "make validate" compares the rule's prediction with the real change */
#define OPT_IN 2    /* it changes applications, peers or switches */
#define TCP_ONLY 64 /* it does nothing for UDP, so the rule sees and changes only the other work */
#define UDP_APART 128 /* the same, but the rule says what it does for UDP with scale_udp_cost() */

/* A row of the catalogue. */
struct offload_rule {
	const char *name, *title;
	void (*apply)(const struct rule_context *ctx);
	const struct remedy *remedy;
	unsigned int flags;
};

/* The list holds predictions in this order. */
enum prediction_kind {
	PREDICTION_IDEAL,   /* an ideal NIC, which is the upper bound */
	PREDICTION_CUSTOM,  /* the NIC that the user described, if any */
	PREDICTION_PROFILE, /* the change in a profile, if the user gave one */
	PREDICTION_RDMA,    /* RDMA, estimated from the sizes of calls without samples */
	PREDICTION_RULE,    /* the whole catalogue, best first, if there are enough samples */

	/* The plan. Each of these is predicted on the costs that the ones before it leave. */
	PREDICTION_FREE_STEP, /* a free change that is worth making */
	PREDICTION_FREE,      /* all those steps together, against the measured costs */
	PREDICTION_CARD,      /* a card, on the costs that the free changes leave */
	PREDICTION_OPTION,    /* a free change that needs --allow or a test, on the same costs */
};

struct prediction {
	enum prediction_kind kind;
	const char *name;
	struct ratios ratios;
	struct laws_result likely;
	struct range benefit; /* the low and high estimates */
	double cpus_freed;
	struct range cpu_bound; /* the same if the link is never the limit */

	/* Only predictions from the catalogue and the plan have these. */
	struct range cpus_freed_range;
	const struct offload_rule *rule; /* NULL if it combines several rules */
	struct effect effect;		 /* in the likely scenario */

	/* Only a card has these. The sets have a bit for each row of the catalogue. */
	const struct card *card;
	uint64_t credited;	     /* its offloads that were applied */
	uint64_t not_allowed;	     /* those that would apply, but need --allow */
	uint64_t unknown;	     /* those that could not be predicted */
	bool is_measured;	     /* the prediction comes from a profile of real hardware */
	double benefit_after_option; /* the likely one after plan_best_option(), or NAN */
};

struct predictions {
	const struct measurements *measured;
	const struct what_if *what_if;
	struct prediction *list;
	size_t count;

	/* A NIC that is slower than this, in bits per second or as an alpha, lowers throughput. */
	double break_even_rate, break_even_alpha;
	double rdma_unbatched; /* what RDMA adds, as a share of o, if every message needs a wake-up */
	bool packets_inferred; /* the rules could not use the stack's own packet counters */
};

/*
 * Applies the model to @ratios. With @fixed_rate the NIC's speed is absolute, so alpha depends on
 * how fast the host is.
 */
struct prediction prediction_make(const struct measurements *m, enum prediction_kind kind,
				  const char *name, struct ratios ratios, bool fixed_rate);

/* A prediction of which every figure is unknown. */
struct prediction prediction_unknown(enum prediction_kind kind, const char *name);

/* Widens the ranges of @likely to cover the low and the high scenario. */
void prediction_widen(struct prediction *likely, const struct prediction *low,
		      const struct prediction *high);

/* The range of the benefit, widened for the uncertainty of a recording's gamma and sigma. */
struct range prediction_with_margins(const struct prediction *prediction, struct margins margins);

/* Whether only an upper bound of the benefit is known, because the link's speed is not. */
bool prediction_is_bound(const struct prediction *prediction);

/* This may move the list. */
void predictions_add(struct predictions *p, struct prediction prediction);

/* Returns the first prediction of a kind, or NULL. */
const struct prediction *predictions_find(const struct predictions *p, enum prediction_kind kind);

/* The prediction from the catalogue that --offload names, or NULL. */
const struct prediction *predictions_explained(const struct predictions *p);

/* The prediction that the verdict is about: the user's NIC, or else the ideal one. */
const struct prediction *predictions_nic(const struct predictions *p);

#endif /* LAWS_OFFLOADS_PREDICTION_H */
