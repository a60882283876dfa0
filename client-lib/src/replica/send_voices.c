/* Writes what is dirty of the voices: whole for one that this daemon does not know, else what has changed. */
#include "client-lib/src/model/assets.h"
#include "client-lib/src/model/playhead.h"
#include "client-lib/src/model/streams.h"
#include "client-lib/src/model/voices.h"
#include "client-lib/src/replica/batch.h"
#include "protocol/wire/moves.h"

#include <sys/param.h>

#define MOVABLE (MOTION | BIT(VOICE_direction) | (BIT(VOICE_FADES) - 1))
#define TIMING (BIT(VOICE_offset) | BIT(VOICE_at) | BIT(VOICE_fade) | BIT(VOICE_repeat))

enum { FEED_BYTES = 64 * 1024 };

/* The `move` entry that is being written, if `data_start` is not 0. */
struct run {
    struct move_layout layout;
    size_t data_start;
};

static void close_run(struct batch *batch, struct run *run)
{
    if (run->data_start)
        pack_close(batch->out, run->data_start, batch->out->end - run->data_start);
    run->data_start = 0;
}

static void open_run(struct batch *batch, struct run *run, uint64_t mask)
{
    close_run(batch, run);
    move_layout_init(&run->layout, mask);
    struct buffer *out = batch_entry(batch, METHOD_move);
    pack_map(out, 2);
    pack_string(out, "fields");
    pack_array(out, (size_t)run->layout.count);
    for (int i = 0; i < run->layout.count; i++)
        pack_string(out, run->layout.fields[i]->name);
    pack_string(out, "data");
    pack_bytes_header(out, UINT32_MAX);
    run->data_start = out->end;
}

/* What a record may carry for this voice: one that names a fading property would end its fade. */
static uint64_t movable_fields(const struct voice *voice)
{
    return MOVABLE & ~(uint64_t)voice->fading & ~(voice->args.position.set ? 0 : BIT(VOICE_position));
}

static void move(struct batch *batch, struct run *run, const struct voice *voice)
{
    uint64_t mask = run->data_start ? run->layout.mask : 0, movable = movable_fields(voice);
    if ((voice->dirty & ~mask) || (mask & ~movable))
        open_run(batch, run, (mask | voice->dirty) & movable);
    struct buffer *out = batch->out;
    if (!buffer_reserve(out, run->layout.record_bytes))
        return;
    char *record = out->data + out->end;
    out->end += run->layout.record_bytes;
    move_write(&run->layout, &voice->args, record);
}

/* A fade goes as two messages: its start with no fade, then its target. This gives `args` the starts, and
 * returns the fields that need the second. */
static uint64_t rewind_fades(struct batch *batch, struct voice *voice, uint64_t mask, struct voice_args *args)
{
    uint64_t fading = 0;
    for (mask &= voice->fading; mask;) {
        int number = mask_take(&mask);
        if (batch_fade_is_on(batch, &voice->fades[number])) {
            *(float *)field_in(&voice_table.fields[number], args) = voice->fades[number].from;
            fading |= BIT(number);
        } else {
            voice->fading &= (uint8_t)~BIT(number);
        }
    }
    return fading;
}

static void send_fades(struct batch *batch, struct voice *voice, uint64_t fading)
{
    while (fading) {
        int number = mask_take(&fading);
        struct voice_args args = voice->args;
        args.fade = voice->fades[number].length_s;
        args.fade_at = batch_daemon_time(batch, voice->fades[number].start_s);
        batch_record(batch, METHOD_set, &voice_table, &args,
                     BIT(number) | BIT(VOICE_voice) | BIT(VOICE_fade) | BIT(VOICE_fade_at));
    }
}

static void send_stop(struct batch *batch, struct voice *voice, bool from_full)
{
    struct fade *fade = &voice->fade_out;
    batch_fade_is_on(batch, fade);
    /* A new daemon's fade starts from 1, so it is drawn out backwards to there. */
    double length_s = MIN(fade->length_s / (from_full ? MAX((double)fade->from, 1e-6) : 1),
                          stop_table.fields[STOP_fade].max);
    struct stop_args stop = {0};
    PUT(&stop, STOP, voice, voice->object.id);
    PUT(&stop, STOP, fade, length_s);
    PUT(&stop, STOP, fade_at, batch_daemon_time(batch, fade->start_s + fade->length_s - length_s));
    batch_record(batch, METHOD_stop, &stop_table, &stop, stop.present);
}

static void send_changes(struct batch *batch, struct voice *voice)
{
    struct voice_args args = voice->args;
    uint64_t mask = voice->dirty & ~DIRTY_STOP, fading = rewind_fades(batch, voice, mask, &args);
    if (fading) {
        args.fade = 0;
        mask |= BIT(VOICE_fade);
    }
    if (mask & BIT(VOICE_offset)) {
        voice->offset_s = args.offset;
        voice->at_s = MAX(voice->at_s, batch->now_s);
    }
    if (mask & BIT(VOICE_fade_in))
        batch_fade_is_on(batch, &voice->fade_in);
    voice->seeks += (mask & (BIT(VOICE_offset) | BIT(VOICE_loop))) != 0;
    if (mask)
        batch_record(batch, METHOD_set, &voice_table, &args, mask | BIT(VOICE_voice));
    send_fades(batch, voice, fading);
    if (voice->dirty & DIRTY_STOP)
        send_stop(batch, voice, false);
}

/* A new voice starts from its beginning. One that was heard before, or has run on through an outage, is sent
 * as where it is by now. */
static void place_start(struct batch *batch, struct voice *voice, struct voice_args *args)
{
    double now_s = batch->now_s;
    bool late = !voice->timed && !voice->stands && now_s - voice->at_s >= LATE_S;
    bool restored = voice->was_sent || late;
    if (restored || voice->wait_s > 0)
        position_settle(batch->audio, voice, now_s);
    else if (!voice->timed)
        voice->at_s = voice->fade_in.start_s = now_s;
    /* One that is still to start has yet to face the limits on instances. */
    bool lies_ahead =
        voice->leader || (voice->at_s > now_s && !position_has_begun(batch->audio, voice, now_s));
    if (restored && !lies_ahead)
        PUT(args, VOICE, restored, true);
    voice->timed = !voice->leader && (voice->at_s > now_s || (!voice->feed && !voice->paused &&
                                                              !voice->stands && (restored || voice->timed)));
    if (voice->timed)
        PUT(args, VOICE, at, batch_daemon_time(batch, voice->at_s));
    else
        voice->at_s = now_s;
    if (voice->leader)
        PUT(args, VOICE, after, voice->leader->object.id);
    if (voice->offset_s > 0 && !voice->feed)
        PUT(args, VOICE, offset, voice->offset_s);
    bool unbegun = voice->leader || !restored || voice->at_s > now_s;
    if (voice->fade_in.length_s > 0 && (unbegun || !fade_is_over(&voice->fade_in, now_s)))
        PUT(args, VOICE, fade, voice->fade_in.length_s);
    else
        voice->fade_in.length_s = 0;
    if (HAS(args, VOICE_fade) && !unbegun)
        PUT(args, VOICE, fade_at, batch_daemon_time(batch, voice->fade_in.start_s));
    /* The daemon sends an anchor if it is otherwise. */
    voice->speed = voice->factor * position_pitch(batch->audio, voice, now_s);
    voice->stands = voice->leader;
    voice->state = STATE_REAL;
}

static void send_start(struct batch *batch, struct voice *voice)
{
    struct voice_args args = voice->args;
    args.present = (args.present & ~TIMING) | BIT(VOICE_voice);
    uint64_t fading = rewind_fades(batch, voice, UINT64_MAX, &args);
    place_start(batch, voice, &args);
    if (args.repeat != (voice->kind != KIND_LOOP))
        args.present |= BIT(VOICE_repeat);
    /* It was played before the world was paused. */
    if (voice->kind == KIND_ONE_SHOT && batch->audio->mix.paused && !args.restored)
        PUT(&args, VOICE, hold, true);
    if (kind_is_stream(voice->kind)) {
        struct feed *feed = voice->feed;
        const struct source_args *source = feed ? &feed->source : &voice->asset->source;
        pack_map(batch_entry(batch, METHOD_stream),
                 mask_count(args.present) + mask_count(source->present) + (feed != NULL));
        pack_fields(batch->out, &voice_table, &args, args.present);
        pack_fields(batch->out, &source_table, source, source->present);
        if (feed) {
            pack_fields(batch->out, &queue_table, &feed->queue, feed->queue.present);
            feed->base = feed->sent = feed->played;
            feed->end_sent = false;
        }
    } else {
        batch_record(batch, voice->kind == KIND_LOOP ? METHOD_loop : METHOD_play, &voice_table, &args,
                     args.present);
    }
    send_fades(batch, voice, fading);
    if (voice->stopping)
        send_stop(batch, voice, true);
    voice->was_sent = true;
    voice->seeks = 0;
}

/* Sends its clip or opens its file, if it may. */
static bool can_start(struct batch *batch, struct voice *voice)
{
    if (voice->leader && (voice->leader->dirty & DIRTY_START))
        return false;
    if (voice->clip)
        return flush_clip(batch, voice->clip, true) && voice->asset->state != ASSET_FAILED;
    return voice->feed ||
           (voice->asset->state == ASSET_UNSENT && asset_may_fly(batch->audio, voice->asset, true) &&
            asset_send(batch->audio, voice->asset));
}

void flush_voices(struct batch *batch)
{
    foley *audio = batch->audio;
    struct run run = {0};
    LIST_EACH (link, &audio->dirty_voices) {
        struct voice *voice = CONTAINER(link, struct voice, dirty_link);
        if (batch_is_full(batch))
            break;
        if (!(voice->dirty & ~movable_fields(voice))) {
            move(batch, &run, voice);
        } else if (close_run(batch, &run), !(voice->dirty & DIRTY_START)) {
            send_changes(batch, voice);
        } else if (can_start(batch, voice)) {
            send_start(batch, voice);
        } else {
            if (voice->asset && voice->asset->state == ASSET_FAILED)
                voice_conclude(audio, voice, END_FAILED, voice->asset->failure, batch->now_s);
            continue;
        }
        voice->dirty = 0;
        list_remove(link);
    }
    close_run(batch, &run);
}

/* A level 1 daemon ignores `with`, and so uses `fade_at`, which is the start as far as the library knows it.
 */
void flush_crossfades(struct batch *batch)
{
    LIST_EACH (link, &batch->audio->crossfades) {
        struct voice *from = CONTAINER(link, struct voice, crossfade.link), *to = from->crossfade.to;
        if (from->crossfade.is_sent || from->dirty || to->dirty || batch_is_full(batch))
            continue;
        struct stop_args stop = {0};
        PUT(&stop, STOP, voice, from->object.id);
        PUT(&stop, STOP, with, to->object.id);
        PUT(&stop, STOP, fade, from->crossfade.length_s);
        PUT(&stop, STOP, fade_at, batch_daemon_time(batch, MAX(to->at_s, batch->now_s)));
        batch_record(batch, METHOD_stop, &stop_table, &stop, stop.present);
        from->crossfade.is_sent = true;
    }
}

static void send_feed(struct batch *batch, struct voice *voice)
{
    struct feed *feed = voice->feed;
    size_t size = frame_bytes(SAMPLES_F32, feed->source.channels);
    int64_t frames = MIN(feed->pushed - feed->sent, FEED_BYTES / (int64_t)size);
    const float *samples = feed_span(feed, feed->sent, &frames);
    feed->sent += frames;
    feed->end_sent = feed->ended && feed->sent == feed->pushed && !batch->audio->calling;
    struct feed_args args = {0, voice->object.id, {(const char *)samples, (size_t)frames * size}, true};
    batch_record(batch, METHOD_feed, &feed_table, &args,
                 BIT(FEED_voice) | BIT(FEED_data) | (feed->end_sent ? BIT(FEED_end) : 0));
}

void flush_feeds(struct batch *batch)
{
    foley *audio = batch->audio;
    LIST_EACH (link, &audio->fed_voices) {
        struct voice *voice = CONTAINER(link, struct voice, stream_link);
        const struct feed *feed = voice->feed;
        while (!(voice->dirty & DIRTY_START) && !batch_is_full(batch) &&
               (feed->sent < feed->pushed || (feed->ended && !feed->end_sent && !audio->calling)))
            send_feed(batch, voice);
    }
}
