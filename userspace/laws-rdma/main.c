// SPDX-License-Identifier: GPL-2.0-only
/* Parses the command line, runs the command, and writes its result to the requested files. */
#include <locale.h>

#include "output/destination.h"
#include "laws-rdma/output/result_output.h"
#include "laws-rdma/commands.h"
#include "laws-rdma/base/fatal.h"
#include "store/rdma_profile.h"

enum file {
	FILE_RESULT,
	FILE_PROFILE,
	FILE_TIMINGS,
	FILE_HTML,
	NR_FILES,
};

/* The files are opened before the benchmark, so that a wrong path is reported at once. */
static struct output files[NR_FILES];

static void discard_files(const char *message)
{
	output_discard_all();
}

static void open_files(const struct request *request)
{
	const char *paths[NR_FILES] = {
		[FILE_TIMINGS] = request->save, [FILE_HTML] = request->html
	};
	struct error error;

	paths[request->task == TASK_PROFILE ? FILE_PROFILE : FILE_RESULT] = request->output;
	fatal_set_handler(discard_files);
	for (int i = 0; i < NR_FILES; i++)
		if ((paths[i] || i == FILE_RESULT) &&
		    output_open(&files[i], paths[i], COLOR_AUTO, &error))
			fatal("%s", error.message);
}

static void close_files(void)
{
	struct error error, later;
	enum status status = STATUS_OK;

	/* A benchmark takes long, so one file that cannot be written does not cost the others. */
	for (int i = NR_FILES - 1; i >= 0; i--)
		if ((files[i].path || i == FILE_RESULT) &&
		    output_close(&files[i], STATUS_OK, status ? &later : &error))
			status = STATUS_FAILED;
	if (status)
		fatal("%s", error.message);
}

static void write_results(const struct request *request, const struct bench_result *result)
{
	struct output *out = &files[FILE_RESULT];

	if (files[FILE_PROFILE].path)
		rdma_profile_write(output_begin(&files[FILE_PROFILE]), &result->profile);
	if (files[FILE_TIMINGS].path)
		timings_write(output_begin(&files[FILE_TIMINGS]), result);
	if (files[FILE_HTML].path)
		html_result(output_begin(&files[FILE_HTML]), result);
	if (request->json)
		json_result(output_begin(out), result);
	else
		text_result(output_begin(out), result, out->style);
}

static void run_benchmark(const struct request *request)
{
	struct bench_result result = {};
	struct error error;

	if (!request->from)
		request->benchmark(request, &result);
	else if (timings_read(request->from, &result, &error))
		fatal("%s", error.message);
	result_add_warnings(&result);
	write_results(request, &result);
	result_free(&result);
}

int main(int argc, char **argv)
{
	struct request request;
	struct error error;

	protect_outputs();
	setlocale(LC_CTYPE, "");
	if (request_parse(&request, argc, argv, &error)) {
		log_error(error.message);
		return STATUS_USAGE;
	}
	if (request.task == TASK_SERVE) {
		command_serve(&request);
		return STATUS_OK;
	}
	open_files(&request);
	if (request.benchmark)
		run_benchmark(&request);
	else
		cli_print_info(request.cli, output_begin(&files[FILE_RESULT]));
	close_files();
	return STATUS_OK;
}
