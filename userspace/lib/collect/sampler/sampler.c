// SPDX-License-Identifier: GPL-2.0-only
/* A thread drains the ring buffers between readings. The mutex protects all that it uses. */
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collect/host.h"
#include "collect/sampler/attribution.h"
#include "collect/sampler/ring.h"
#include "collect/sampler/row_samples.h"
#include "collect/sampler/sampler.h"
#include "collect/sampler/symbols.h"

#define MIN_RATE 20.0 /* samples a second on each CPU */
#define MAX_RATE 400.0
#define NOMINAL_HZ 3e9 /* the CPU frequency assumed when a period is in cycles */

/*
 * A fixed period could synchronise with a server's requests and bias the samples, so the
 * period is randomised after this many samples.
 */
#define SAMPLES_PER_PERIOD 80

#define MAX_LOOKUPS_PER_S 50 /* reads of /proc/PID/maps */
#define CACHE_LIFETIME_NS (60 * NS_PER_S)

struct sampled_cpu {
	struct sampler *sampler;
	unsigned int nr;
	struct ring ring;
	struct attribution attribution;
	uint64_t states[MAX_STATES], last_read[MAX_STATES]; /* sample counts */
};

struct sampler {
	enum sampling sampling;
	double rate;
	uint32_t pid; /* of this process */
	struct sampled_cpu *cpus;
	size_t nr_cpus;

	pthread_t thread;
	pthread_mutex_t mutex;
	pthread_cond_t changed;
	bool started, paused, stopping;

	unsigned short seed[3];
	struct symbols symbols;
	uint64_t module_hash; /* the loaded modules when the symbols were read */
	struct library_cache libraries;
	int64_t refreshed_ns;
	struct work_count *samples;
	size_t nr_samples;
	struct row_samples by_row;
};

static uint64_t random_period(struct sampler *s)
{
	double second = s->sampling == SAMPLING_CYCLES ? NOMINAL_HZ : NS_PER_S;

	return (uint64_t)(second / s->rate * (0.8 + 0.4 * erand48(s->seed)));
}

static void count_sample(void *data, const struct stack_sample *sample)
{
	struct sampled_cpu *cpu = data;
	struct sampler *s = cpu->sampler;
	struct stack_class class = symbols_classify(&s->symbols, sample->stack, sample->depth);
	struct work work = attribution_decide(&cpu->attribution, class, erand48(s->seed));

	work.subpart = work.subpart ?: SUBPART_NONE;
	if (sample->in_user)
		work.part = library_cache_classify(&s->libraries, "", sample->pid, sample->address);
	if (work.state == LAWS_STATE_APP && sample->pid == s->pid)
		work.part = PART_MEASURING;

	cpu->states[work.state]++;
	if (work.state != LAWS_STATE_IDLE)
		++*sample_count_of(&s->samples, &s->nr_samples, work);
	row_samples_add(&s->by_row, sample->pid, work);
}

static void drain(struct sampler *s)
{
	for_each(cpu, s->cpus, s->nr_cpus)
		ring_drain(&cpu->ring, count_sample, cpu);
}

/* Cached addresses go stale, because pids are reused and modules are loaded and unloaded. */
static void refresh_caches(struct sampler *s)
{
	uint64_t module_hash;

	if (monotonic_ns() - s->refreshed_ns < CACHE_LIFETIME_NS)
		return;
	s->refreshed_ns = monotonic_ns();
	memset(&s->libraries, 0, sizeof(s->libraries));
	module_hash = symbols_module_hash("");
	if (module_hash != s->module_hash)
		symbols_read(&s->symbols, "");
	s->module_hash = module_hash;
}

static void *drain_thread(void *data)
{
	struct sampler *s = data;
	double seconds = SAMPLES_PER_PERIOD / s->rate;

	pthread_mutex_lock(&s->mutex);
	while (!s->stopping) {
		int64_t due = monotonic_ns() + (int64_t)(seconds * NS_PER_S);

		if (s->paused) {
			pthread_cond_wait(&s->changed, &s->mutex);
			continue;
		}
		refresh_caches(s);
		s->libraries.lookups_left = (unsigned int)ceil(MAX_LOOKUPS_PER_S * seconds);
		pthread_cond_clockwait(&s->changed, &s->mutex, CLOCK_MONOTONIC,
				       &(struct timespec){ due / NS_PER_S, due % NS_PER_S });
		drain(s);
		for_each(cpu, s->cpus, s->nr_cpus)
			ring_set_period(&cpu->ring, random_period(s));
	}
	pthread_mutex_unlock(&s->mutex);
	return NULL;
}

static void close_rings(struct sampler *s)
{
	while (s->nr_cpus)
		ring_close(&s->cpus[--s->nr_cpus].ring);
}

/* Returns 0 or an errno. */
static int open_rings(struct sampler *s, enum sampling sampling, bool everywhere)
{
	s->sampling = sampling;
	for (unsigned int nr = 0; nr < MAX_CPUS && cpu_exists("", nr); nr++) {
		struct sampled_cpu cpu = { s, nr };
		int err;

		if (!everywhere && cpu_is_isolated("", nr))
			continue;
		err = ring_open(&cpu.ring, (int)nr, sampling == SAMPLING_CYCLES, random_period(s));
		if (!err) {
			*PUSH(s->cpus, s->nr_cpus) = cpu;
		} else if (err != ENODEV) { /* ENODEV means that the CPU is offline */
			close_rings(s);
			return err;
		}
	}
	return s->nr_cpus ? 0 : ENODEV;
}

/* The thread blocks all signals, so that those the program waits for are not delivered to it. */
static int start_thread(struct sampler *s)
{
	sigset_t all, old;
	int err;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	err = pthread_create(&s->thread, NULL, drain_thread, s);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return err;
}

double sampler_rate(double wanted)
{
	return fmin(fmax(wanted / (double)sysconf(_SC_NPROCESSORS_ONLN), MIN_RATE), MAX_RATE);
}

struct sampler *sampler_open(double rate, bool everywhere)
{
	struct sampler *s = must(calloc(1, sizeof(*s)));
	int64_t now = monotonic_ns();
	int err;

	pthread_mutex_init(&s->mutex, NULL);
	pthread_cond_init(&s->changed, NULL);
	memcpy(s->seed, &now, sizeof(s->seed));
	s->pid = (uint32_t)getpid();
	s->paused = true;
	s->refreshed_ns = now;
	s->rate = rate;

	/* Many virtual machines have no cycle counter. */
	err = open_rings(s, SAMPLING_CYCLES, everywhere);
	if (err)
		err = open_rings(s, SAMPLING_CLOCK, everywhere);
	if (err)
		s->sampling = err == EACCES || err == EPERM ? SAMPLING_DENIED : SAMPLING_FAILED;
	return s;
}

void sampler_start(struct sampler *s)
{
	if (!s || !is_sampled(s->sampling))
		return;
	s->module_hash = symbols_module_hash("");
	if (!symbols_read(&s->symbols, ""))
		s->sampling = SAMPLING_NO_SYMBOLS;
	else if (start_thread(s))
		s->sampling = SAMPLING_FAILED;
	s->started = is_sampled(s->sampling);
	if (!s->started)
		close_rings(s);
}

void sampler_pause(struct sampler *s, bool paused)
{
	if (!s)
		return;
	pthread_mutex_lock(&s->mutex);
	if (s->paused != paused) {
		for_each(cpu, s->cpus, s->nr_cpus)
			ring_enable(&cpu->ring, !paused);
		s->paused = paused;
		pthread_cond_signal(&s->changed);
	}
	pthread_mutex_unlock(&s->mutex);
}

void sampler_read(struct sampler *s, struct snapshot *snapshot)
{
	if (!s)
		return;
	pthread_mutex_lock(&s->mutex);
	drain(s);
	for_each(cpu, s->cpus, s->nr_cpus)
		memcpy(cpu->last_read, cpu->states, sizeof(cpu->last_read));
	snapshot->sampling = s->sampling;
	snapshot->nr_samples = s->nr_samples;
	snapshot->samples = duplicate(s->samples, s->nr_samples, sizeof(*s->samples));
	row_samples_read(&s->by_row, snapshot);
	pthread_mutex_unlock(&s->mutex);
}

const uint64_t *sampler_states(const struct sampler *s, unsigned int nr)
{
	const struct sampled_cpu *found = FIND(cpu, s->cpus, s->nr_cpus, cpu->nr == nr);

	return found ? found->last_read : NULL;
}

void sampler_close(struct sampler *s)
{
	if (!s)
		return;
	if (s->started) {
		pthread_mutex_lock(&s->mutex);
		s->stopping = true;
		pthread_cond_signal(&s->changed);
		pthread_mutex_unlock(&s->mutex);
		pthread_join(s->thread, NULL);
	}
	close_rings(s);
	symbols_free(&s->symbols);
	row_samples_free(&s->by_row);
	free(s->cpus);
	free(s->samples);
	free(s);
}
