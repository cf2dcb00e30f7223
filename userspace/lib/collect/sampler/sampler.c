// SPDX-License-Identifier: GPL-2.0-only
/* A thread drains the ring buffers between readings. The mutex protects all that it uses. */
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collect/sampler/cpu_rings.h"
#include "collect/sampler/libraries.h"
#include "collect/sampler/row_samples.h"
#include "collect/sampler/sampler.h"
#include "collect/sampler/symbols.h"

#define MIN_RATE 20.0 /* samples a second on each CPU */
#define MAX_RATE 400.0

#define MAX_LOOKUPS_PER_S 50 /* reads of /proc/PID/maps, after a burst that can fill the cache */
#define CACHE_LIFETIME_NS (60 * NS_PER_S)

/* Reading executables' symbols may take this share of a CPU, and this long at the start. */
#define SYMBOLS_CPUS 0.001
#define SYMBOLS_BURST_NS (NS_PER_S / 2)

struct sampler {
	enum sampling sampling;
	uint32_t pid; /* of this process */
	struct cpu_rings cpus;
	struct cpu_ring *draining;

	pthread_t thread;
	pthread_mutex_t mutex;
	pthread_cond_t changed;
	bool started, paused, stopping;

	struct symbols symbols;
	uint64_t module_hash; /* the loaded modules when the symbols were read */
	struct library_cache libraries;
	int64_t refreshed_ns;
	struct work_count *samples;
	size_t nr_samples;
	struct row_samples by_row;
};

static void count_sample(void *data, const struct stack_sample *sample)
{
	struct sampler *s = data;
	struct cpu_ring *cpu = s->draining;
	struct stack_class class = symbols_classify(&s->symbols, sample->stack, sample->depth);
	struct work work = attribution_decide(&cpu->attribution, class, erand48(s->cpus.seed));

	work.subpart = work.subpart ?: SUBPART_NONE;
	if (sample->in_user && sample->pid != s->pid) {
		struct work code = library_cache_classify(&s->libraries, "", sample->pid,
							  sample->address);

		work.part = code.part;
		work.unit = code.unit;
	}
	if (work.state == LAWS_STATE_APP && sample->pid == s->pid)
		work.part = PART_MEASURING;

	cpu->taken++;
	cpu->states[work.state]++;
	if (work.state != LAWS_STATE_IDLE)
		++*sample_count_of(&s->samples, &s->nr_samples, work);
	row_samples_add(&s->by_row, sample->pid, work);
}

static void drain(struct sampler *s)
{
	for (s->draining = s->cpus.first; s->draining; s->draining = s->draining->next)
		ring_drain(&s->draining->ring, count_sample, s);
}

/* Cached addresses go stale, because pids are reused and modules are loaded and unloaded. */
static void refresh_caches(struct sampler *s)
{
	uint64_t module_hash;

	if (monotonic_ns() - s->refreshed_ns < CACHE_LIFETIME_NS)
		return;
	s->refreshed_ns = monotonic_ns();
	library_cache_expire_processes(&s->libraries);
	module_hash = symbols_module_hash("");
	if (module_hash != s->module_hash)
		symbols_read(&s->symbols, "");
	s->module_hash = module_hash;
}

static void *drain_thread(void *data)
{
	struct sampler *s = data;
	double seconds = SAMPLES_PER_PERIOD / s->cpus.rate;

	pthread_mutex_lock(&s->mutex);
	while (!s->stopping) {
		int64_t due = monotonic_ns() + (int64_t)(seconds * NS_PER_S);

		if (s->paused) {
			pthread_cond_wait(&s->changed, &s->mutex);
			continue;
		}
		refresh_caches(s);
		if (s->libraries.lookups_left < MAX_CACHED_PROCESSES)
			s->libraries.lookups_left +=
				(unsigned int)ceil(MAX_LOOKUPS_PER_S * seconds);
		if (s->libraries.symbols_ns_left < SYMBOLS_BURST_NS)
			s->libraries.symbols_ns_left +=
				(int64_t)(SYMBOLS_CPUS * seconds * NS_PER_S);
		pthread_cond_clockwait(&s->changed, &s->mutex, CLOCK_MONOTONIC,
				       &(struct timespec){ due / NS_PER_S, due % NS_PER_S });
		drain(s);
		cpu_rings_update(&s->cpus);
	}
	pthread_mutex_unlock(&s->mutex);
	return NULL;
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
	memcpy(s->cpus.seed, &now, sizeof(s->cpus.seed));
	s->pid = (uint32_t)getpid();
	s->paused = true;
	s->refreshed_ns = now;
	s->libraries.lookups_left = MAX_CACHED_PROCESSES;
	s->libraries.symbols_ns_left = SYMBOLS_BURST_NS;
	s->cpus.root = "";
	s->cpus.rate = rate;
	s->cpus.everywhere = everywhere;

	/* Many virtual machines have no cycle counter. */
	s->cpus.cycles = true;
	err = cpu_rings_open(&s->cpus);
	if (err) {
		s->cpus.cycles = false;
		err = cpu_rings_open(&s->cpus);
	}
	s->sampling = s->cpus.cycles ? SAMPLING_CYCLES : SAMPLING_CLOCK;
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
		cpu_rings_close(&s->cpus);
}

void sampler_pause(struct sampler *s, bool paused)
{
	if (!s)
		return;
	pthread_mutex_lock(&s->mutex);
	if (s->paused != paused) {
		cpu_rings_enable(&s->cpus, !paused);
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
	for (struct cpu_ring *cpu = s->cpus.first; cpu; cpu = cpu->next)
		memcpy(cpu->last_read, cpu->states, sizeof(cpu->last_read));
	snapshot->sampling = s->sampling;
	snapshot->nr_samples = s->nr_samples;
	snapshot->samples = duplicate(s->samples, s->nr_samples, sizeof(*s->samples));
	row_samples_read(&s->by_row, snapshot);
	pthread_mutex_unlock(&s->mutex);
}

const uint64_t *sampler_states(const struct sampler *s, unsigned int nr)
{
	const struct cpu_ring *found =
		nr < MAX_CPUS ? __atomic_load_n(&s->cpus.by_number[nr], __ATOMIC_ACQUIRE) : NULL;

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
	cpu_rings_close(&s->cpus);
	symbols_free(&s->symbols);
	row_samples_free(&s->by_row);
	library_cache_free(&s->libraries);
	free(s->samples);
	free(s);
}
