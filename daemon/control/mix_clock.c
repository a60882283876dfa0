#include "daemon/control/mix_clock.h"

#include "protocol/base/clock.h"

#include <stdlib.h>

struct mix_clock {
    const struct gauges *gauges;
    bool manual;
    struct list *clients;
    double announced_offset_s;
    struct output_status output;
};

struct mix_clock *mix_clock_open(struct engine *engine, bool manual, struct list *clients)
{
    struct mix_clock *clock = malloc(sizeof *clock);
    if (clock)
        *clock = (struct mix_clock){.gauges = engine_gauges(engine), .manual = manual, .clients = clients};
    return clock;
}

void mix_clock_free(struct mix_clock *clock)
{
    free(clock);
}

struct clock_args mix_clock_read(const struct mix_clock *clock)
{
    struct clock_args args = {0};
    PUT(&args, CLOCK, monotonic, monotonic_s());
    PUT(&args, CLOCK, clock,
        clock->manual ? clock->gauges->clock_s : args.monotonic + clock->gauges->offset_s);
    PUT(&args, CLOCK, latency, clock->output.latency_s);
    if (clock->output.state == OUTPUT_ABSENT)
        PUT(&args, CLOCK, problem, span_of(clock->output.problem));
    return args;
}

bool mix_clock_reply(const struct mix_clock *clock, struct request *request)
{
    struct clock_args args = mix_clock_read(clock);
    outbox_reply(request->outbox, request->call, &clock_table, &args);
    request->answered = true;
    return true;
}

static void announce(struct mix_clock *clock)
{
    LIST_EACH (link, clock->clients)
        client_announce_clock(client_of_link(link));
}

void mix_clock_check_drift(struct mix_clock *clock)
{
    double offset_s = clock->gauges->offset_s;
    if (offset_s != clock->announced_offset_s)
        announce(clock);
    clock->announced_offset_s = offset_s;
}

void mix_clock_set_output(struct mix_clock *clock, const struct output_status *status)
{
    if (status->latency_s != clock->output.latency_s || strcmp(status->problem, clock->output.problem) != 0)
        announce(clock);
    clock->output = *status;
}
