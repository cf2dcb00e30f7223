/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_TRY_HOST_H
#define LAWS_TRY_HOST_H

/* Runs the experiment on this host: the guard switches the settings, and a source measures. */
#include "laws/options.h"
#include "laws/try/experiment/experiment.h"
#include "laws/try/settings/guard.h"

/*
 * The journal must hold @change. Ctrl-C is not a failure: it only gives the experiment its ending.
 * The change may still be made when this returns.
 */
enum status host_run_experiment(struct experiment *experiment, struct schedule schedule,
				const struct options *options, struct change *change,
				struct guard *guard, struct error *error);

#endif /* LAWS_TRY_HOST_H */
