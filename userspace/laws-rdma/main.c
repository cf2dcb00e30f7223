// SPDX-License-Identifier: GPL-2.0-only
/* Parses the command line, runs the command, and writes its result to the requested files. */
#include <locale.h>
#include <signal.h>
#include <unistd.h>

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

/* After an error or a signal, removes the files that this run created but has not written. */
static void remove_empty_files(const char *message)
{
	for_each(file, files, NR_FILES)
		if (file->created && !file->begun)
			unlink(file->path);
}

/* SA_RESETHAND has restored the default action, so raising the signal again ends the process. */
static void on_interrupt(int number)
{
	remove_empty_files(NULL);
	raise(number);
}

static void catch_interrupts(void)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
	struct sigaction action = { .sa_handler = on_interrupt, .sa_flags = SA_RESETHAND }, old;

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (!sigaction(numbers[i], NULL, &old) && old.sa_handler != SIG_IGN)
			sigaction(numbers[i], &action, NULL);
}

static void open_files(const struct request *request)
{
	const char *paths[NR_FILES] = {
		[FILE_TIMINGS] = request->save, [FILE_HTML] = request->html
	};
	struct error error;

	paths[request->task == TASK_PROFILE ? FILE_PROFILE : FILE_RESULT] = request->output;
	fatal_set_handler(remove_empty_files);
	catch_interrupts();
	for (int i = 0; i < NR_FILES; i++)
		if ((paths[i] || i == FILE_RESULT) &&
		    output_open(&files[i], paths[i], COLOR_AUTO, &error))
			fatal("cannot write to %.300s: %m; choose another path", paths[i]);
}

static void close_files(void)
{
	struct error error;

	for (int i = NR_FILES - 1; i >= 0; i--)
		if (files[i].file && output_close(&files[i], STATUS_OK, &error))
			fatal("%s", error.message);
}

static void write_results(const struct request *request, const struct bench_result *result)
{
	struct output *out = &files[FILE_RESULT];

	if (files[FILE_PROFILE].file)
		rdma_profile_write(output_begin(&files[FILE_PROFILE]), &result->profile);
	if (files[FILE_TIMINGS].file)
		timings_write(output_begin(&files[FILE_TIMINGS]), result);
	if (files[FILE_HTML].file)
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
