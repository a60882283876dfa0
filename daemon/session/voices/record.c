#include "daemon/session/voices/record.h"

#include <inttypes.h>
#include <stdlib.h>

void client_voice_set_state(struct client_voice *voice, enum client_voice_state state)
{
    struct voices *voices = voice->voices;
    voices->count += (voice->state == CLIENT_VOICE_NEW) - (state == CLIENT_VOICE_ENDED);
    voices->active_count += (state == CLIENT_VOICE_ACTIVE) - (voice->state == CLIENT_VOICE_ACTIVE);
    voice->state = state;
}

void client_voice_notify_observer(const struct client_voice *voice, const enum end_reason *reason,
                                  const char *cause)
{
    const struct voices_config *config = &voice->voices->config;
    config->observer.notify(config->observer.owner, config->identity, &voice->summary, reason, cause);
}

static void destroy(struct deferred_release *deferred)
{
    struct client_voice *voice = CONTAINER(deferred, struct client_voice, deferred);
    const struct voices_config *config = &voice->voices->config;
    voice->summary.input->release(voice->summary.input);
    curves_release(config->curves, voice->curve);
    limits_release(config->limits, voice->limit);
    client_schedule_free(voice->schedule, config->memory);
    memory_quota_give_back(config->memory, sizeof *voice);
    free(voice);
}

void client_voice_retire(struct client_voice *voice, enum end_reason reason, const char *cause)
{
    struct voices *voices = voice->voices;
    struct voice_input *input = voice->summary.input;
    client_voice_notify_observer(voice, &reason, cause);
    client_voice_set_state(voice, CLIENT_VOICE_ENDED);
    HASH_DELETE(hh, voices->table, voice);
    list_remove(&voice->unsent_link);
    list_remove(&voice->waiting_link);
    if (input->ended)
        input->ended(input);
    command_batch_defer(voices->config.batches, &voice->deferred, destroy);
}

bool client_voice_ensure_schedule(struct client_voice *voice, struct fault *fault)
{
    return client_schedule_ensure(&voice->schedule, &voice->in_scene, voice->voices->config.memory, fault);
}

void client_voice_add_cue(struct client_voice *voice, int slot, struct cue_plan plan)
{
    struct client_voice *conductor = plan.sync ? voices_find(voice->voices, plan.sync) : NULL;
    client_schedule_add(voice->schedule, voice->voices->config.batches, slot, plan,
                        conductor ? &conductor->in_scene : NULL);
}

bool voice_args_need_schedule(const struct voice_args *args)
{
    return args->present & (BIT(VOICE_tempo) | BIT(VOICE_sync));
}

void client_voice_add_start_cue(struct client_voice *voice, const struct voice_args *args)
{
    client_voice_add_cue(voice, HAS(args, VOICE_sync) ? CUE_START : NO_CUE, cue_plan_of_start(args));
}

bool voices_check_curve(const struct voices *voices, struct request *request, uint64_t id)
{
    return !id || curves_contain(voices->config.curves, id) ||
           REFUSE(request, NOT_FOUND, "curve: there is no curve %" PRIu64, id);
}

void client_voice_send_played(const struct client_voice *voice)
{
    const struct voice_input *input = voice->summary.input;
    struct played_args played = {0};
    PUT(&played, PLAYED, voice, voice->summary.id);
    PUT(&played, PLAYED, frames, input->played_frames);
    if (input->enlarged_queue_frames)
        PUT(&played, PLAYED, queue_frames, input->enlarged_queue_frames);
    outbox_optional_event(voice->voices->config.outbox, EVENT_played, &played_table, &played);
}
