#include "client-lib/alsa/card.h"

#include <sys/param.h>
#include <sys/timerfd.h>

/* The pointer runs ahead of the sound by a lead, as a real card's does by its FIFO. The daemon takes frames a
 * block or more at a time, so without a lead it would find too few while the program still saw some in its
 * buffer. The lead is the greatest of half the daemon's latency, two of its blocks, and this. */
#define MIN_LEAD_S 0.012
/* A shorter buffer than this has the difference added to its lead. */
#define MIN_BUFFER_S 0.02
/* The timer never waits longer, so that a buffer which is longer than the stream's queue is passed on. */
#define LONGEST_WAIT_S 1.0
#define SHORTEST_WAIT_S 0.0005

int card_open(struct card *card, const char *client_name)
{
    *card = (struct card){.timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)};
    if (card->timer < 0)
        return -errno;
    /* The library's thread restores the stream after a restart of the daemon, whatever the program is doing.
     */
    foley_options options = FOLEY_OPTIONS_INIT;
    options.thread = true;
    if ((card->track.audio = foley_open(client_name, &options)))
        return 0;
    SNDERR("Foley: %s", foley_last_error());
    close(card->timer);
    return foley_last_result() == FOLEY_ERROR_NO_MEMORY ? -ENOMEM : -EIO;
}

void card_close(struct card *card)
{
    track_finish(&card->track);
    foley_close(card->track.audio);
    close(card->timer);
}

static bool is_playing(const struct card *card)
{
    return card->state == CARD_RUNNING || card->state == CARD_DRAINING;
}

void card_prepare(struct card *card)
{
    track_clear(&card->track);
    card->state = CARD_PREPARED;
    card->pointer = 0;
    card->silent_at_s = 0;
}

int card_start(struct card *card)
{
    if (!track_start(&card->track)) {
        SNDERR("Foley: %s", foley_last_error());
        return foley_last_result() == FOLEY_ERROR_NO_MEMORY ? -ENOMEM : -EIO;
    }
    card->state = CARD_RUNNING;
    return 0;
}

void card_pause(struct card *card, bool is_paused)
{
    if (card->state != CARD_RUNNING && card->state != CARD_PAUSED)
        return;
    track_pause(&card->track, is_paused);
    card->state = is_paused ? CARD_PAUSED : CARD_RUNNING;
}

int card_drain(struct card *card)
{
    int error = card->state == CARD_PREPARED && card->track.written ? card_start(card) : 0;
    if (card->state == CARD_RUNNING) {
        track_complete(&card->track);
        card->state = CARD_DRAINING;
    } else if (card->state == CARD_PREPARED && !error) {
        card->state = CARD_DRAINED;
    }
    return error;
}

static void stop_as(struct card *card, enum card_state state)
{
    track_stop(&card->track);
    card->state = state;
}

void card_stop(struct card *card)
{
    stop_as(card, card->state == CARD_DRAINING || card->state == CARD_DRAINED ? CARD_DRAINED : CARD_STOPPED);
}

static int64_t avail(const struct card *card)
{
    return card->track.buffer_frames - (card->track.written - card->pointer);
}

/* libasound lets a program move its pointer right out of the buffer. That is an underrun. */
void card_seek(struct card *card, int64_t frames)
{
    if (frames > (card->state == CARD_DRAINING ? 0 : avail(card)) ||
        card->track.written + frames < card->pointer)
        stop_as(card, CARD_UNDERRUN);
    else if (frames > 0)
        track_write(&card->track, NULL, 0, frames);
    else if (frames < 0)
        track_rewind(&card->track, -frames);
}

void card_reset(struct card *card)
{
    enum card_state state = card->state;
    card_prepare(card);
    if (state != CARD_PREPARED && card_start(card) == 0)
        card_pause(card, state == CARD_PAUSED);
    if (state == CARD_DRAINING)
        card_drain(card);
}

static int64_t lead_frames(const struct card *card)
{
    double buffer_s = (double)card->track.buffer_frames / card->track.rate;
    double lead_s =
        MAX(MAX(card->latency_s / 2, 2 * card->block_s), MIN_LEAD_S) + MAX(MIN_BUFFER_S - buffer_s, 0);
    return track_frames(&card->track, MIN(lead_s, MAX_LEAD_S));
}

/* The lead does not count toward an underrun, so there is one only if the sound has really run short. A card
 * that was started empty waits for its first frames. */
static int64_t frames_until_underrun(const struct card *card)
{
    const struct track *track = &card->track;
    if (card->stop_threshold > track->buffer_frames || !track->written)
        return INT64_MAX;
    return track->written - track->position - (track->buffer_frames - card->stop_threshold);
}

static double seconds_until_silent(const struct card *card)
{
    return card->silent_at_s == 0 ? card->latency_s
                                  : MAX(card->silent_at_s - foley_clock(card->track.audio), 0);
}

static bool is_silent(const struct card *card)
{
    return card->track.position == card->track.written && seconds_until_silent(card) == 0;
}

static void lose_stream(struct card *card)
{
    foley_event event = FOLEY_EVENT_INIT;
    while (foley_poll_event(card->track.audio, &event))
        if (event.type == FOLEY_EVENT_ENDED && event.voice.id == card->track.voice.id)
            SNDERR("Foley: the daemon has ended the stream: %s", event.message);
    stop_as(card, CARD_LOST);
}

void card_update(struct card *card)
{
    struct track *track = &card->track;
    foley_status status = FOLEY_STATUS_INIT;
    foley_get_status(track->audio, &status);
    card->latency_s = status.latency;
    card->block_s = status.block;
    if (!is_playing(card))
        return;
    if (!track_follow(track)) {
        lose_stream(card);
        return;
    }
    if (track->position < track->written)
        card->silent_at_s = 0;
    else if (card->silent_at_s == 0)
        card->silent_at_s = foley_clock(track->audio) + card->latency_s;
    if (card->state == CARD_DRAINING && is_silent(card))
        stop_as(card, CARD_DRAINED);
    else if (card->state == CARD_RUNNING && frames_until_underrun(card) <= 0)
        stop_as(card, CARD_UNDERRUN);
}

/* libasound ends a drain once the buffer is empty, so the last frame stays in it until it has been heard. */
void card_move_pointer(struct card *card)
{
    const struct track *track = &card->track;
    if (card->state == CARD_DRAINED)
        card->pointer = track->written;
    else if (is_playing(card))
        card->pointer =
            MAX(card->pointer, MIN(track->position + lead_frames(card), track->written - !is_silent(card)));
}

static int64_t frames_until_ready(const struct card *card)
{
    return MIN(card->avail_min, card->track.buffer_frames) - avail(card);
}

unsigned short card_events(const struct card *card)
{
    if (card->state == CARD_PREPARED || card->state == CARD_RUNNING || card->state == CARD_PAUSED)
        return frames_until_ready(card) <= 0 ? POLLOUT : 0;
    if (card->state == CARD_DRAINING)
        return 0;
    return card->state == CARD_DRAINED ? POLLOUT : POLLOUT | POLLERR;
}

int64_t card_delay(const struct card *card)
{
    const struct track *track = &card->track;
    if (card->state == CARD_PREPARED)
        return track->written;
    if (!is_playing(card) && card->state != CARD_PAUSED)
        return 0;
    return track->written - track->position + track_frames(track, seconds_until_silent(card));
}

/* This is a forecast. If the daemon is late, the program wakes to no event and the timer is set again. */
static double seconds_until_event(const struct card *card)
{
    int64_t frames = card->state == CARD_DRAINING
                         ? card_delay(card)
                         : MIN(frames_until_ready(card), frames_until_underrun(card));
    return MIN(MAX((double)frames / card->track.rate, SHORTEST_WAIT_S), LONGEST_WAIT_S);
}

void card_set_timer(struct card *card)
{
    bool has_events = card_events(card);
    if (has_events && card->timer_has_fired)
        return;
    int64_t wait_ns = has_events ? 1 : is_playing(card) ? (int64_t)(seconds_until_event(card) * 1e9) : 0;
    struct itimerspec when = {.it_value = {(time_t)(wait_ns / 1000000000), (long)(wait_ns % 1000000000)}};
    timerfd_settime(card->timer, 0, &when, NULL);
    /* Even the shortest timer takes some microseconds, and the program's next poll may have no timeout. */
    card->timer_has_fired = has_events && poll(&(struct pollfd){card->timer, POLLIN, 0}, 1, 100) == 1;
}
