#include "daemon/frames/lookout.h"

#include "protocol/base/clock.h"

#include <math.h>
#include <stdlib.h>
#include <sys/timerfd.h>
#include <unistd.h>

/* A client is watched while its batches come no further apart than this. One that sends them more seldom
 * costs less by waking the daemon for each. */
#define WATCH_S 0.1

/* Until it has been measured, a look is taken to need this long. */
#define FIRST_WORK_S 0.0002

struct lookout {
    const struct gauges *gauges;
    bool manual_clock;
    struct list watches;
    int timer;
    double due_s;   /* The timer is set for this time, or it is off and this is 0. */
    bool has_found; /* A batch has been taken since the timer ran out. */
    struct estimate work;
};

struct lookout *lookout_open(const struct gauges *gauges, bool manual_clock)
{
    struct lookout *lookout = malloc(sizeof *lookout);
    if (!lookout)
        return NULL;
    *lookout = (struct lookout){.gauges = gauges,
                                .manual_clock = manual_clock,
                                .timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK),
                                .work = {.mean_s = FIRST_WORK_S, .usual_s = FIRST_WORK_S}};
    list_init(&lookout->watches);
    if (lookout->timer >= 0)
        return lookout;
    free(lookout);
    return NULL;
}

void lookout_close(struct lookout *lookout)
{
    if (lookout)
        close(lookout->timer);
    free(lookout);
}

int lookout_fd(const struct lookout *lookout)
{
    return lookout->timer;
}

/* Setting the timer also makes its descriptor unreadable again. */
static void set_timer(struct lookout *lookout, double now_s)
{
    lookout->due_s = list_is_empty(&lookout->watches)
                         ? 0
                         : cadence_next_look_s(&lookout->gauges->cadence, &lookout->work, now_s);
    double whole_s = floor(lookout->due_s);
    struct itimerspec setting = {.it_value = {(time_t)whole_s, (long)((lookout->due_s - whole_s) * 1e9)}};
    timerfd_settime(lookout->timer, TFD_TIMER_ABSTIME, &setting, NULL);
    lookout->has_found = false;
}

static bool blocks_are_coming(const struct lookout *lookout)
{
    return !lookout->manual_clock && !lookout->gauges->suspended;
}

void lookout_note_batch(struct lookout *lookout, struct watch *watch)
{
    double now_s = monotonic_s(), before_s = watch->batch_s;
    watch->batch_s = now_s;
    lookout->has_found |= now_s >= lookout->due_s;
    if (!list_is_empty(&watch->link) || now_s - before_s > WATCH_S || !blocks_are_coming(lookout))
        return;
    list_append(&lookout->watches, &watch->link);
    client_memory_set_watching(watch->memory, true);
    if (lookout->due_s == 0)
        set_timer(lookout, now_s);
}

void lookout_look(struct lookout *lookout)
{
    double now_s = monotonic_s();
    LIST_EACH (link, &lookout->watches) {
        struct watch *watch = CONTAINER(link, struct watch, link);
        if (now_s - watch->batch_s > WATCH_S || !blocks_are_coming(lookout)) {
            list_remove(link);
            client_memory_set_watching(watch->memory, false);
        }
        if (client_memory_has_batches(watch->memory))
            watch->request_service(watch->client);
    }
}

void lookout_plan(struct lookout *lookout)
{
    double now_s = monotonic_s();
    if (lookout->has_found)
        estimate_add(&lookout->work, now_s - lookout->due_s);
    set_timer(lookout, now_s);
}
