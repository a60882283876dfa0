/* The part of voices.h that turns the audio thread's reports into events for the client. */
#include "daemon/session/voices/record.h"

/* Level 1 has no word for a stop by the operator. Its library starts a loop of foley_set_loops again after
 * `stopped`, but not after `failed`. */
static enum end_reason reason_for_client(const struct client_voice *voice, enum end_reason reason)
{
    if (reason != END_OPERATOR || voice->voices->config.identity->level >= 2)
        return reason;
    return voice->summary.kind == KIND_LOOP ? END_FAILED : END_STOPPED;
}

static void end(struct client_voice *voice, enum end_reason reason, const char *cause)
{
    const struct voice_summary *summary = &voice->summary;
    if (reason == END_FAILED && !cause)
        cause = summary->input->failure;
    struct ended_args ended = {0};
    PUT(&ended, ENDED, voice, summary->id);
    PUT(&ended, ENDED, reason, (int32_t)reason_for_client(voice, reason));
    if (cause)
        PUT(&ended, ENDED, message, span_of(cause));
    outbox_optional_event(voice->voices->config.outbox, EVENT_ended, &ended_table, &ended);
    client_voice_retire(voice, reason, cause);
}

static void report_dropped_send(const struct client_voice *voice, int slot)
{
    struct fault fault;
    fault_set(&fault, FAULT_QUOTA,
              "sends: a voice may feed at most %d effects, with its channels' and its reverbs, so this one "
              "does not feed slot %d",
              MAX_SOUND_SENDS, slot);
    struct error_args error = error_event_of(&fault, span_of(method_words[METHOD_effect]), -1,
                                             (struct error_ids){.voice = voice->summary.id});
    outbox_optional_event(voice->voices->config.outbox, EVENT_error, &error_table, &error);
}

void voices_take_event(const struct voice_event *event)
{
    struct client_voice *voice = CONTAINER(event->voice, struct client_voice, in_scene);
    struct voices *voices = voice->voices;
    struct voice_input *input = voice->summary.input;
    if (event->kinds & VOICE_EVENT_PLAYED) {
        input->played_frames = event->played;
        if (input->played)
            input->played(input);
    }
    if (event->kinds & VOICE_EVENT_CUE)
        client_schedule_report(voice->schedule, voice->summary.id, &event->cue, voices->config.outbox);
    if (event->kinds & VOICE_EVENT_DROPPED_SEND)
        report_dropped_send(voice, event->dropped_effect);
    if (event->kinds & VOICE_EVENT_ANCHOR)
        voice->anchor = event->anchor;
    voice->unsent_events |= event->kinds;
    if (event->kinds & VOICE_EVENT_ENDED) {
        if (voice->unsent_events & VOICE_EVENT_PLAYED)
            client_voice_send_played(voice);
        end(voice, event->reason, event->cause);
        return;
    }
    list_join(&voices->with_unsent_events, &voice->unsent_link);
    voices->config.hooks->request_service(voices->config.hooks->client);
}

static void send_anchor(const struct client_voice *voice)
{
    const struct anchor *anchor = &voice->anchor;
    struct anchor_args args = {0};
    PUT(&args, ANCHOR, voice, voice->summary.id);
    PUT(&args, ANCHOR, offset, anchor->offset_s);
    PUT(&args, ANCHOR, speed, anchor->speed);
    PUT(&args, ANCHOR, at, anchor->at_s);
    if (anchor->state != STATE_REAL)
        PUT(&args, ANCHOR, state, (int32_t)anchor->state);
    if (anchor->seeks || voice->summary.input->reloads) {
        PUT(&args, ANCHOR, repeat, anchor->repeat);
        PUT(&args, ANCHOR, seeks, anchor->seeks);
    }
    outbox_event(voice->voices->config.outbox, EVENT_anchor, &anchor_table, &args);
}

void voices_send_updates(struct voices *voices)
{
    while (!list_is_empty(&voices->with_unsent_events) && !outbox_is_full(voices->config.outbox)) {
        struct client_voice *voice =
            CONTAINER(voices->with_unsent_events.next, struct client_voice, unsent_link);
        list_remove(&voice->unsent_link);
        if (voice->unsent_events & VOICE_EVENT_ANCHOR)
            send_anchor(voice);
        if (voice->unsent_events & VOICE_EVENT_PLAYED)
            client_voice_send_played(voice);
        voice->unsent_events = 0;
    }
}
