#include "threads.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "algebra.h"

// The steps of a frame follow each other within microseconds, and waking a thread takes tens.
static const double SPIN_SECONDS = 200e-6;
enum { STACK_BYTES = 1 << 20 };

typedef struct {
    void (*work)(void *context, int thread);
    void *context;
    int count;
} offer;

typedef struct {
    _Alignas(64) atomic_bool called;
    atomic_bool asleep;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
} helper;

static struct {
    atomic_bool taken;
    int started;
    const offer *_Atomic open;
    _Alignas(64) atomic_int working;
    helper helpers[PS_MAX_THREADS];
} pool;

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#ifdef __linux__
int ps_default_threads(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? PS_MAX_THREADS : CPU_COUNT(&allowed);
}

// A thread inherits its affinity when it starts, but the caller's may have changed since.
static void follow_affinity(void) {
    static cpu_set_t followed;
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) || CPU_EQUAL(&allowed, &followed))
        return;
    followed = allowed;
    for (int index = 0; index < pool.started; index++)
        pthread_setaffinity_np(pool.helpers[index].thread, sizeof allowed, &allowed);
}
#else
int ps_default_threads(void) { return (int)sysconf(_SC_NPROCESSORS_ONLN); }
static void follow_affinity(void) {}
#endif

// A forked child has none of the threads.
static void forget_threads(void) {
    pool.started = 0;
    atomic_store(&pool.open, NULL);
    atomic_store(&pool.working, 0);
    atomic_store(&pool.taken, false);
}

__attribute__((constructor)) static void guard_pool_across_fork(void) { pthread_atfork(NULL, NULL, forget_threads); }

static void await_call(helper *self) {
    for (double until = seconds_now() + SPIN_SECONDS; !atomic_load(&self->called) && seconds_now() < until;)
        sched_yield();
    if (atomic_exchange(&self->called, false))
        return;
    pthread_mutex_lock(&self->lock);
    atomic_store(&self->asleep, true);
    while (!atomic_exchange(&self->called, false))
        pthread_cond_wait(&self->wake, &self->lock);
    atomic_store(&self->asleep, false);
    pthread_mutex_unlock(&self->lock);
}

static void call(helper *wanted) {
    atomic_store(&wanted->called, true);
    if (atomic_load(&wanted->asleep)) {
        pthread_mutex_lock(&wanted->lock);
        pthread_mutex_unlock(&wanted->lock);
        pthread_cond_signal(&wanted->wake);
    }
}

static void *serve(void *argument) {
    helper *self = argument;
    int thread = (int)(self - pool.helpers) + 1;
    for (;;) {
        await_call(self);
        atomic_fetch_add(&pool.working, 1); // before looking, so that the offer outlives the look
        const offer *found = atomic_load(&pool.open);
        if (found && thread < found->count)
            found->work(found->context, thread);
        atomic_fetch_sub(&pool.working, 1);
    }
    return NULL;
}

static bool start_helper(helper *self) {
    *self = (helper){.lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t all, before; // signals belong to the program's own threads
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = !pthread_create(&self->thread, &attributes, serve, self);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

void run_on_threads(int count, void (*work)(void *context, int thread), void (*waiting)(void *context), void *context) {
    // While another caller has the pool, its threads keep the cores busy anyway.
    if (count <= 1 || atomic_exchange(&pool.taken, true)) {
        work(context, 0);
        return;
    }
    follow_affinity();
    while (pool.started < count - 1 && start_helper(&pool.helpers[pool.started]))
        pool.started++;

    offer current = {work, context, count};
    atomic_store(&pool.open, &current);
    for (int index = 0; index < least_int(count - 1, pool.started); index++)
        call(&pool.helpers[index]);
    work(context, 0);
    atomic_store(&pool.open, NULL);
    while (atomic_load(&pool.working)) {
        sched_yield();
        waiting(context);
    }
    atomic_store(&pool.taken, false);
}
