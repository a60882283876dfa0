#include "tests/support/heavy_batches.h"

#include "tests/support/rig.h"

static void call(struct session *session, const char *method, json_t *args)
{
    json_t *reply = session_call(session, method, args);
    if (!reply || json_array_size(json_at(reply, "errors")))
        fail_msg("%s failed: %s", method,
                 reply ? text_at(reply, "errors.0.message") : session->fault.message);
    json_decref(reply);
}

void send_batch(struct session *session, json_t *entries)
{
    call(session, "batch", json_pack("{so}", "messages", entries));
}

void send_request(struct session *session, const char *method, const char *args)
{
    call(session, method, rig_args(args));
}

void send_steady_clip(struct session *session, int clip, float level, double seconds)
{
    size_t frames = (size_t)llround(seconds * RATE);
    float *samples = keep(calloc(frames, sizeof(float)));
    for (size_t i = 0; i < frames; i++)
        samples[i] = level;
    call(session, "clip",
         json_pack("{si ss si si so}", "clip", clip, "format", "f32", "rate", RATE, "channels", 1, "data",
                   json_stringn_nocheck((const char *)samples, frames * sizeof(float))));
}

json_t *nested_channels(const char *steal, int instances)
{
    json_t *entries = json_array();
    for (int channel = 0; channel < LIMIT_CHANNELS; channel++) {
        json_array_append_new(entries,
                              json_pack("[s {si si}]", "channel", "channel", channel, "parent", channel - 1));
        if (steal)
            json_array_append_new(entries, json_pack("[s {si si ss}]", "limit", "channel", channel,
                                                     "instances", instances, "steal", steal));
    }
    return entries;
}

json_t *reparentings(void)
{
    json_t *entries = json_array();
    for (int i = 0; i < 37000; i++)
        json_array_append_new(entries,
                              json_pack("[s {si si}]", "channel", "channel", 1, "parent", i % 2 - 1));
    return entries;
}

json_t *starts(const char *method, int first, int count, const char *fields)
{
    json_t *entries = json_array(), *shared = rig_args(fields);
    for (int i = 0; i < count; i++) {
        json_t *args = json_pack("{si si}", "voice", first + i, "clip", 1);
        json_object_update(args, shared);
        json_array_append_new(entries, json_pack("[s o]", method, args));
    }
    json_decref(shared);
    return entries;
}
