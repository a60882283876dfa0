#include "client-lib/src/model/anchors.h"

#include "client-lib/src/model/playhead.h"
#include "client-lib/src/model/records/schedule.h"
#include "protocol/base/rounding.h"

#include <sys/param.h>

static void add_fade_in(struct voice *voice, bool has_begun, double now_s, struct voice_args *start)
{
    struct fade *fade = &voice->fade_in;
    if (fade->length_s <= 0 || (has_begun && fade_is_over(fade, now_s))) {
        fade->length_s = 0;
        return;
    }
    PUT(start, VOICE, fade, fade->length_s);
    if (has_begun)
        PUT(start, VOICE, fade_at, fade->start_s);
}

void anchor_start(const struct voices *voices, struct voice *voice, double now_s, struct voice_args *start)
{
    const struct mix *mix = voices->mix;
    struct playhead *head = &voice->playhead;
    bool is_led = voice_awaited(voice);
    bool is_late = !head->is_timed && !head->is_waiting && now_s - head->at_s >= LATE_S;
    bool is_restored = voice->phase == VOICE_ORPHANED || is_late;
    if (is_restored || head->start_delay_s > 0)
        playhead_settle(mix, voice, now_s);
    else if (!head->is_timed)
        head->at_s = voice->fade_in.start_s = now_s;
    /* The daemon counts a pause from the moment when it gets the voice. */
    if (head->start_delay_s > 0)
        head->start_delay_s = head->at_s - now_s;

    /* A restored voice is exempt from the limits on instances, unless it has yet to start and face them. */
    bool lies_ahead = is_led || (head->at_s > now_s && !playhead_has_begun(mix, voice, now_s));
    if (is_restored && !lies_ahead)
        PUT(start, VOICE, restored, true);

    bool is_running = !voice->feed && !head->is_paused && !head->is_waiting;
    head->is_timed = !is_led && (head->at_s > now_s || (is_running && (is_restored || head->is_timed)));
    if (head->is_timed)
        PUT(start, VOICE, at, head->at_s);
    else
        head->at_s = now_s;
    if (voice->leader)
        PUT(start, VOICE, after, voice->leader->object.id);
    if (head->offset_s > 0 && !voice->feed)
        PUT(start, VOICE, offset, head->offset_s);
    add_fade_in(voice, is_restored && !is_led && head->at_s <= now_s, now_s, start);

    /* These are assumptions. The daemon sends an anchor if one of them is wrong. */
    head->speed = head->factor * playhead_pitch(mix, voice, now_s);
    head->is_waiting = is_led;
    voice->reported_state = STATE_REAL;
    voice->phase = VOICE_IN_DAEMON;
}

void anchor_start_standby(const struct voices *voices, const struct voice *voice, bool is_new, double now_s,
                          struct voice_args *start)
{
    struct voice copy = *voice;
    if (is_new) {
        copy.phase = VOICE_UNSENT;
    } else if (voice->phase == VOICE_IN_DAEMON) {
        playhead_settle(voices->mix, &copy, now_s);
        copy.phase = VOICE_ORPHANED;
    }
    anchor_start(voices, &copy, now_s, start);
    /* The playhead follows the other daemon meanwhile, so this one must say where it has the voice. */
    start->present |= BIT(VOICE_restored);
}

void anchor_seek(struct voice *voice, double now_s)
{
    voice->playhead.offset_s = voice->args.offset;
    voice->playhead.at_s = MAX(voice->playhead.at_s, now_s);
}

static void take_speed(const struct voices *voices, struct voice *voice, const struct anchor_args *anchor)
{
    const struct daemon_traits *daemon = &voices->context->daemon;
    /* The first anchor of a voice that had to wait says when it started, and so when its fade-in did. */
    double played_s = (anchor->offset - voice->args.offset) / anchor->speed;
    if (!anchor->seeks && played_s < LATE_S)
        voice->fade_in.start_s = MAX(voice->fade_in.start_s, anchor->at - played_s);
    /* The daemon reads a pitch in the middle of a block. */
    double middle_s = anchor->at + 0.5 * daemon->block_frames / daemon->rate;
    voice->playhead.speed = anchor->speed;
    voice->playhead.factor = anchor->speed / playhead_pitch(voices->mix, voice, middle_s);
}

void anchor_take(const struct voices *voices, struct voice *voice, const struct anchor_args *anchor,
                 bool is_loading)
{
    struct playhead *head = &voice->playhead;
    /* The game has paused or resumed the voice since the daemon sent this. */
    if ((anchor->state == STATE_PAUSED) != head->is_paused)
        return;
    voice->reported_state = (enum voice_state)anchor->state;
    if (HAS(anchor, ANCHOR_repeat))
        voice->args.repeat = MIN(anchor->repeat, (int32_t)voice_table.fields[VOICE_repeat].max);
    /* While the daemon waits for the time or the data of a timed start, it has not placed the voice yet. But
     * after a pause its start may come a little before ours, and then the offset has moved. */
    bool is_early = head->at_s > anchor->at + 1.0 / voices->context->daemon.rate &&
                    anchor->offset <= head->offset_s + 0.5 / MIN_RATE;
    if (head->is_timed && anchor->speed == 0 && !head->is_paused && (is_early || is_loading))
        return;
    head->offset_s = MIN(anchor->offset, voice_table.fields[VOICE_offset].max);
    head->at_s = head->is_paused ? MAX(head->at_s, anchor->at) : anchor->at;
    if (!head->is_paused)
        head->is_waiting = anchor->speed == 0;
    if (anchor->speed > 0)
        take_speed(voices, voice, anchor);
    if (voice->feed)
        voice->feed->is_anchored = true;
}

/* The count of frames played lags a little, so a live stream goes on from its playhead instead. */
static void orphan_feed(struct feed *feed, double offset_s)
{
    if (feed->shape.is_live && feed->is_anchored)
        feed->played = MAX(feed->played, MIN(round_nearest(offset_s * feed->shape.rate), feed->pushed));
    feed->is_anchored = feed->is_watched = false;
}

void anchor_lose_daemon(const struct voices *voices, struct voice *voice, double since_s)
{
    bool must_wait = voice_awaited(voice) || voice->args.when_virtual == VIRTUAL_WAIT;
    if (must_wait != voice->playhead.is_waiting || voice->phase == VOICE_IN_DAEMON)
        playhead_settle(voices->mix, voice, since_s);
    voice->playhead.is_waiting = must_wait;
    if (voice->feed)
        orphan_feed(voice->feed, voice->playhead.offset_s);
    if (voice->phase == VOICE_IN_DAEMON)
        voice->phase = VOICE_ORPHANED;
}
