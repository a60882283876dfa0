#include "daemon/control/meters.h"

#include <stdlib.h>

enum { MEASURE_S = 10 };

struct meters {
    const struct options *options;
    struct engine *engine;
    const struct mix_clock *clock;
    struct list *clients;
    bool any_runs;
    struct meter *mix; /* There is one while the operator reads the meters. */
    double until_s;    /* It runs until this time on the mix clock. */
    /* The audio thread may still be writing when the meter stops, so the ring is kept once it has been made.
     */
    struct meter_ring *mix_ring;
};

struct meters *meters_open(const struct options *options, struct engine *engine,
                           const struct mix_clock *clock, struct list *clients)
{
    struct meters *meters = malloc(sizeof *meters);
    if (meters)
        *meters = (struct meters){.options = options, .engine = engine, .clock = clock, .clients = clients};
    return meters;
}

void meters_free(struct meters *meters)
{
    if (meters) {
        meter_close(meters->mix);
        free(meters->mix_ring);
    }
    free(meters);
}

static bool start_mix_meter(struct meters *meters)
{
    int rate = meters->options->rate, channels = meters->options->channels;
    if (!meters->mix_ring && (meters->mix_ring = malloc(meter_ring_bytes(rate, channels))))
        meter_ring_init(meters->mix_ring, rate, channels);
    struct meter *fresh = meters->mix_ring ? meter_open(rate, channels) : NULL;
    if (!fresh)
        return false;
    while (meter_ring_peek(meters->mix_ring))
        meter_ring_release(meters->mix_ring);
    meter_close(meters->mix);
    meters->mix = fresh;
    engine_set_mix_meter(meters->engine, meters->mix_ring);
    return true;
}

bool meters_measure(struct meters *meters, struct request *request)
{
    struct measure_args args;
    if (!UNPACK(request, measure, &args))
        return false;
    /* While the output rests, nothing else finds that the last measurement is over. */
    meters_collect(meters);
    if ((!meters->mix || args.reset) && !start_mix_meter(meters))
        return fault_no_memory(&request->fault);
    meters->until_s = mix_clock_read(meters->clock).clock + MEASURE_S;
    meters->any_runs = true;
    LIST_EACH (link, meters->clients) {
        struct session *session = client_session(client_of_link(link));
        if (session && args.reset)
            client_meter_reset(session_meter(session));
    }
    meters_collect(meters);
    return true;
}

bool meters_subscribe(struct meters *meters, struct client *client, struct request *request)
{
    meters->any_runs = true;
    return client_meter_handle(session_meter(client_session(client)), request);
}

/* A meter takes half a megabyte, so the operator's reading starts none for a client with nothing to play. */
static bool is_worth_measuring(const struct session *session)
{
    if (client_meter_running(session_meter(session)))
        return true;
    struct session_summary summary = session_summarize(session);
    return summary.clips || summary.streams;
}

void meters_collect(struct meters *meters)
{
    if (!meters->any_runs)
        return;
    if (meters->mix && mix_clock_read(meters->clock).clock > meters->until_s) {
        engine_set_mix_meter(meters->engine, NULL);
        meter_close(meters->mix);
        meters->mix = NULL;
    }
    if (meters->mix)
        meter_take(meters->mix, meters->mix_ring);
    meters->any_runs = meters->mix != NULL;
    LIST_EACH (link, meters->clients) {
        struct session *session = client_session(client_of_link(link));
        if (!session)
            continue;
        if (client_meter_set_watched(session_meter(session), meters->mix && is_worth_measuring(session)))
            session_flush(session);
        meters->any_runs |= client_meter_collect(session_meter(session));
    }
}

void meters_pack(const struct meters *meters, struct buffer *out, const struct client *client)
{
    static const int fields[] = {READING_momentary, READING_short_term, READING_integrated, READING_max_peak,
                                 READING_seconds};
    const struct meter *meter =
        client ? client_meter_running(session_meter(client_session(client))) : meters->mix;
    if (!meter) {
        pack_nil(out);
        return;
    }
    struct reading_args reading = meter_read(meter, engine_gauges(meters->engine)->suspended);
    pack_map(out, sizeof fields / sizeof *fields);
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        if (HAS(&reading, fields[i])) {
            pack_fields(out, &reading_table, &reading, BIT(fields[i]));
        } else {
            pack_string(out, reading_table.fields[fields[i]].name);
            pack_nil(out);
        }
    }
}
