// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "laws/doctor/self_test/load.h"

#define WAKE_PERIOD_NS 250000
#define STACK_BYTES ((size_t)512 * 1024)
#define CACHE_LINE 128

/* Each CPU has a thread for each role. */
enum role {
	ROLE_CLIENT,
	ROLE_SERVER,
	ROLE_TIMER,
	NR_ROLES
};

/* Threads write to no shared cache line, so any contention between CPUs is the kernel's. */
struct worker {
	sem_t start;
	const struct load *load;
	enum role role;
	unsigned int cpu;
	struct loopback sockets;

	uint64_t bytes[NR_BYTE_KINDS];
	struct ping_pong ping_pong;
	int64_t longest_pause_ns;
} __attribute__((aligned(CACHE_LINE)));

/* The parent describes a job before it starts the workers, and reads their results afterwards. */
struct load_shared {
	bool assorted; /* the clients' job is that, and not the ping-pong */
	int64_t start_ns;
	_Atomic int64_t deadline_ns;
	atomic_flag failed;
	struct error error;
	struct worker workers[][NR_ROLES];
};

static size_t shared_size(const struct load *load)
{
	return sizeof(*load->shared) + load->plan->nr_cpus * sizeof(load->shared->workers[0]);
}

/* Ends the load's process, which the parent sees as the end of the pipe. */
static __attribute__((noreturn)) void give_up(const struct load *load, const char *what, int err,
					      const char *advice)
{
	while (atomic_flag_test_and_set(&load->shared->failed))
		pause();
	fail(&load->shared->error, STATUS_FAILED, "the self-test cannot %s: %s; %s", what,
	     strerror(err), advice);
	_exit(STATUS_FAILED);
}

static __attribute__((noreturn)) void give_up_on_traffic(const struct load *load)
{
	give_up(load, "send its traffic on 127.0.0.1",
		errno == EINPROGRESS || errno == EAGAIN ? ETIMEDOUT : errno,
		errno == EMFILE ?
			"raise 'ulimit -n', or name fewer CPUs with --cpus" :
			"check that lo is up, and that no firewall blocks TCP or UDP on it");
}

static void time_pauses(struct worker *worker, const struct load_shared *shared)
{
	int64_t due = shared->start_ns;

	worker->longest_pause_ns = 0;
	for (;;) {
		int64_t now = monotonic_ns();

		worker->longest_pause_ns = MAX(worker->longest_pause_ns, now - due);
		if (now >= shared->deadline_ns)
			return;
		due = now + WAKE_PERIOD_NS;
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
				&(struct timespec){ due / NS_PER_S, due % NS_PER_S }, NULL);
	}
}

static bool do_job(struct worker *worker, const struct load_shared *shared)
{
	if (worker->role == ROLE_TIMER) {
		time_pauses(worker, shared);
		return true;
	}
	if (worker->role == ROLE_SERVER)
		return ping_pong_server(&worker->sockets, worker->bytes);
	if (shared->assorted)
		return send_assorted(&worker->sockets, worker->bytes);
	return ping_pong_client(&worker->sockets, shared->deadline_ns, &worker->ping_pong,
				worker->bytes);
}

/*
 * Under SCHED_BATCH a wakeup preempts nothing, so the pattern of task switches is the same with and
 * without the hooks. No worker keeps a real-time policy that laws was started with.
 */
static void settle(const struct worker *worker)
{
	cpu_set_t only[MAX_CPUS / CPU_SETSIZE] = {};

	CPU_SET_S(worker->cpu, sizeof(only), only);
	if (sched_setaffinity(0, sizeof(only), only))
		give_up(worker->load, format_text("run on CPU %u", worker->cpu).text, errno,
			"name other CPUs with --cpus");
	if (sched_getscheduler(0) != SCHED_IDLE &&
	    sched_setscheduler(0, worker->role == ROLE_TIMER ? SCHED_OTHER : SCHED_BATCH,
			       &(struct sched_param){}))
		give_up(worker->load, "set its scheduling policy", errno,
			"check that no sandbox blocks sched_setscheduler()");
	prctl(PR_SET_TIMERSLACK, 1UL);
}

static void *work(void *data)
{
	struct worker *worker = data;

	settle(worker);
	while (write(worker->load->done, "", 1) == 1) {
		while (sem_wait(&worker->start))
			;
		if (!do_job(worker, worker->load->shared))
			give_up_on_traffic(worker->load);
	}
	_exit(STATUS_FAILED);
}

/* Each CPU needs four sockets, so the usual soft limit of 1024 files would allow only 254 CPUs. */
static void allow_more_files(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files))
		return;
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
}

static __attribute__((noreturn)) void run_load_process(const struct load *load, pid_t parent)
{
	pthread_attr_t attributes;

	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
		_exit(STATUS_FAILED);
	prctl(PR_SET_NAME, "laws-self-test");
	allow_more_files();
	/* The threads inherit this nice value. */
	if (getpriority(PRIO_PROCESS, 0) < 0 && setpriority(PRIO_PROCESS, 0, 0))
		give_up(load, "lower its priority", errno,
			"check that no sandbox blocks setpriority()");
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	for (size_t i = 0; i < load->plan->nr_cpus; i++) {
		struct loopback sockets;

		if (!loopback_open(&sockets))
			give_up_on_traffic(load);
		for_each(worker, load->shared->workers[i], NR_ROLES) {
			pthread_t thread;
			int err;

			worker->sockets = sockets;
			err = pthread_create(&thread, &attributes, work, worker);
			if (err)
				give_up(load, "start a thread", err,
					"raise the limit on tasks, or name fewer CPUs with --cpus");
		}
	}
	for (;;)
		pause();
}

static enum status wait_for_workers(struct load *load, size_t count, struct error *error)
{
	char done[64];

	while (count) {
		ssize_t got = read(load->done, done, MIN(count, sizeof(done)));

		if (got > 0) {
			count -= got;
		} else if (!got || errno != EINTR) {
			*error = load->shared->error;
			return STATUS_FAILED;
		}
	}
	return STATUS_OK;
}

static enum status cannot_start(struct error *error)
{
	return fail(
		error, STATUS_FAILED,
		"the self-test cannot start its load: %s; check the limits on memory, tasks and open files",
		strerror(errno));
}

enum status load_open(struct load *load, const struct test_plan *plan, struct error *error)
{
	pid_t parent = getpid();
	void *memory;
	int ends[2];

	*load = (struct load){ plan, .done = -1 };
	memory = mmap(NULL, shared_size(load), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		      -1, 0);
	if (memory == MAP_FAILED)
		return cannot_start(error);
	load->shared = memory;
	fail(&load->shared->error, STATUS_FAILED,
	     "the self-test's process laws-self-test was killed; run the test again");
	for (size_t i = 0; i < plan->nr_cpus; i++) {
		for (enum role role = 0; role < NR_ROLES; role++) {
			struct worker *worker = &load->shared->workers[i][role];

			*worker = (struct worker){ .load = load, role, plan->cpus[i] };
			sem_init(&worker->start, true, 0);
		}
	}

	if (pipe(ends))
		return cannot_start(error);
	load->pid = fork();
	load->done = ends[!load->pid];
	close(ends[!!load->pid]);
	if (!load->pid)
		run_load_process(load, parent);
	if (load->pid < 0)
		return cannot_start(error);
	return wait_for_workers(load, plan->nr_cpus * NR_ROLES, error);
}

void load_close(struct load *load)
{
	if (load->pid > 0) {
		kill(load->pid, SIGKILL);
		waitpid(load->pid, NULL, 0);
	}
	if (load->done >= 0)
		close(load->done);
	if (load->shared)
		munmap(load->shared, shared_size(load));
}

static void describe_job(struct load *load, bool assorted, int64_t limit_ns)
{
	load->shared->assorted = assorted;
	load->shared->start_ns = monotonic_ns();
	load->shared->deadline_ns = load->shared->start_ns + limit_ns;
}

static void start_workers(struct load *load, enum role role, size_t nr_cpus)
{
	for (size_t i = 0; i < nr_cpus; i++)
		sem_post(&load->shared->workers[i][role].start);
}

enum status load_ping_pong(struct load *load, size_t nr_cpus, struct slice *slice,
			   struct error *error)
{
	enum status status;

	describe_job(load, false, load->plan->slice_ns);
	start_workers(load, ROLE_SERVER, nr_cpus);
	start_workers(load, ROLE_CLIENT, nr_cpus);
	status = wait_for_workers(load, 2 * nr_cpus, error);

	*slice = (struct slice){};
	for (size_t i = 0; i < nr_cpus && !status; i++) {
		const struct ping_pong *run = &load->shared->workers[i][ROLE_CLIENT].ping_pong;

		slice->round_trip_ns += run->round_trip_ns / (double)nr_cpus;
		slice->round_trips += run->round_trips;
		slice->cpus += run->round_trip_ns * (double)run->round_trips /
			       (double)load->plan->slice_ns;
	}
	return status;
}

enum status load_send_assorted(struct load *load, struct error *error)
{
	describe_job(load, true, 0);
	start_workers(load, ROLE_CLIENT, load->plan->nr_cpus);
	return wait_for_workers(load, load->plan->nr_cpus, error);
}

void load_start_timing_pauses(struct load *load)
{
	describe_job(load, false, load->plan->duration_ns);
	start_workers(load, ROLE_TIMER, load->plan->nr_cpus);
}

enum status load_stop_timing_pauses(struct load *load, double *longest_ns, struct error *error)
{
	enum status status;

	load->shared->deadline_ns = 0;
	status = wait_for_workers(load, load->plan->nr_cpus, error);
	*longest_ns = 0;
	for (size_t i = 0; i < load->plan->nr_cpus; i++)
		*longest_ns = MAX(*longest_ns,
				  (double)load->shared->workers[i][ROLE_TIMER].longest_pause_ns);
	return status;
}

void load_bytes(const struct load *load, uint64_t bytes[NR_BYTE_KINDS])
{
	memset(bytes, 0, NR_BYTE_KINDS * sizeof(*bytes));
	for (size_t i = 0; i < load->plan->nr_cpus; i++)
		for_each(worker, load->shared->workers[i], NR_ROLES)
			add_deltas(bytes, NULL, worker->bytes, sizeof(worker->bytes));
}

int64_t load_cpu_ns(const struct load *load)
{
	clockid_t clock;

	return clock_getcpuclockid(load->pid, &clock) ? 0 : read_clock(clock);
}
