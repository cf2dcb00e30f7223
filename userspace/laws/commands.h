/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COMMANDS_H
#define LAWS_COMMANDS_H

/* The entry point of each command. main() opens and closes the output, and prints the error. */
#include "laws/options.h"
#include "output/output.h"

enum status run_report(const struct options *options, struct output *output, struct error *error);
enum status run_stat(const struct options *options, struct output *output, struct error *error);
enum status run_top(const struct options *options, struct output *output, struct error *error);
enum status run_record(const struct options *options, struct output *output, struct error *error);
enum status run_compare(const struct options *options, struct output *output, struct error *error);
enum status run_try(const struct options *options, struct output *output, struct error *error);
enum status run_stacks(const struct options *options, struct output *output, struct error *error);
enum status run_model(const struct options *options, struct output *output, struct error *error);
enum status run_doctor(const struct options *options, struct output *output, struct error *error);

/* The part of run_report() that handles several recordings. @page is NULL without --html. */
enum status report_on_fleet(const struct options *options, struct output *output,
			    struct output *page, struct error *error);

#endif /* LAWS_COMMANDS_H */
