#include "daemon/control/hello.h"

#include "daemon/control/desk.h"

static void pack_limits(struct buffer *out, const struct options *options)
{
    const struct {
        const char *key;
        int64_t value;
    } limits[] = {{"client_memory_bytes", options->client_memory_bytes},
                  {"total_memory_bytes", options->total_memory_bytes},
                  {"real_voices", options->voices},
#define X(constant, key, value, meaning) {key, value},
                  FIXED_LIMITS(X)
#undef X
    };
    pack_string(out, "limits");
    pack_map(out, sizeof limits / sizeof *limits);
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        pack_string(out, limits[i].key);
        pack_int(out, limits[i].value);
    }
}

static void reply(struct request *request, const struct options *options, const struct client *client,
                  struct clock_args clock, bool is_shared, const struct fault *why_not)
{
    struct welcome_args welcome = {.present =
                                       mask_with(ALL_FIELDS(WELCOME), WELCOME_shared_problem, why_not->code),
                                   .shared = is_shared,
                                   .shared_problem = span_of(why_not->message),
                                   .level = client_identity(client)->level,
                                   .version = FOLEY_RELEASE,
                                   .rate = options->rate,
                                   .block = options->block_frames,
                                   .channels = options->channels,
                                   .manual = options->manual_clock,
                                   .activated = options->is_activated,
                                   .loads = client_loads_at_once(client)};
    struct buffer *out = outbox_begin_reply(request->outbox, request->call);
    pack_map(out, mask_count(welcome.present) + mask_count(clock.present) + 1);
    pack_fields(out, &welcome_table, &welcome, welcome.present);
    pack_fields(out, &clock_table, &clock, clock.present);
    pack_limits(out, options);
    outbox_end(request->outbox);
    request->answered = true;
}

bool hello_handle(const struct session_services *services, const struct settings *settings,
                  const struct mix_clock *clock, struct client *client, struct request *request)
{
    struct hello_args hello;
    if (client_session(client))
        return REFUSE(request, STATE, "hello: it has been said already");
    if (!UNPACK(request, hello, &hello))
        return false;
    if (!*hello.name)
        stpcpy(hello.name, "unnamed");
    if (!desk_check_admitted(settings, hello.name, client_identity(client)->pid, &request->fault) ||
        !client_start_session(client, &hello, services, settings_gain(settings, hello.name), &request->fault))
        return false;
    struct trims trims = desk_trims_of(settings, hello.name);
    if (trims.trimmed)
        session_set_trims(client_session(client), &trims);
    struct fault why_not = {0};
    bool is_shared = hello.fd && client_offer_memory(client, request, &why_not);
    if (request->call.wants_reply)
        reply(request, services->options, client, mix_clock_read(clock), is_shared, &why_not);
    return true;
}
