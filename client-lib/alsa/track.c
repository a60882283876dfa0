#include "client-lib/alsa/track.h"

#include <sys/param.h>

/* The stream's queue holds the program's buffer, the lead, and this much more. That is for the frames which
 * the daemon has played and has not yet reported. */
#define UNREPORTED_S 0.1
/* With those two, this makes the longest queue that the library allows. The rest of a longer buffer waits in
 * the track's copy. */
#define MAX_QUEUED_BUFFER_S 9.65
/* The daemon fades a stopped stream out over about this time. */
#define CROSSFADE_S 0.02

enum { PUSH_FRAMES = 256 };

static size_t frame_bytes(const struct track *track)
{
    return (size_t)track->format.bytes * (size_t)track->channels;
}

bool track_configure(struct track *track, const snd_pcm_ioplug_t *io)
{
    track_finish(track);
    track->format = format_describe(io->format);
    track->rate = (int)io->rate;
    track->channels = (int)io->channels;
    track->buffer_frames = (int64_t)io->buffer_size;
    track->copy_frames = track->buffer_frames + track_frames(track, MAX_LEAD_S);
    track->copy = malloc((size_t)track->copy_frames * frame_bytes(track));
    return track->copy;
}

void track_stop(struct track *track)
{
    foley_stop(track->audio, track->voice, 0);
    track->voice = (foley_voice){0};
}

void track_clear(struct track *track)
{
    track_stop(track);
    track->written = track->position = 0;
    track->is_paused = track->is_complete = false;
}

void track_finish(struct track *track)
{
    track_clear(track);
    free(track->copy);
    track->copy = NULL;
}

static void convert(const struct track *track, int64_t first, int64_t frames, float *samples)
{
    for (int64_t frame = first; frame < first + frames; frame++) {
        const uint8_t *bytes = track->copy + (size_t)(frame % track->copy_frames) * frame_bytes(track);
        for (int channel = 0; channel < track->routing.channels; channel++) {
            int source = track->routing.sources[channel];
            *samples++ =
                source == SILENT ? 0 : format_read(&track->format, bytes + source * track->format.bytes);
        }
    }
}

/* Gives the stream all that it has room for. */
static void push(struct track *track)
{
    if (!track->voice.id)
        return;
    while (track->pushed < track->written) {
        float samples[PUSH_FRAMES * MAX_CHANNELS];
        int64_t frames = MIN(track->written - track->pushed, PUSH_FRAMES);
        convert(track, track->pushed, frames, samples);
        int64_t taken =
            (int64_t)foley_stream_push(track->audio, track->voice, samples, (size_t)frames, FOLEY_F32);
        track->pushed += taken;
        if (taken < frames)
            return;
    }
    if (track->is_complete)
        foley_stream_end(track->audio, track->voice);
}

void track_write(struct track *track, const snd_pcm_channel_area_t *areas, snd_pcm_uframes_t offset,
                 int64_t frames)
{
    unsigned channels = (unsigned)track->channels, bits = (unsigned)track->format.bytes * 8;
    snd_pcm_channel_area_t own[MAX_CHANNELS];
    for (unsigned channel = 0; channel < channels; channel++)
        own[channel] = (snd_pcm_channel_area_t){track->copy, channel * bits, channels * bits};
    for (int64_t end = track->written + frames; track->written < end;) {
        int64_t index = track->written % track->copy_frames;
        snd_pcm_uframes_t run = (snd_pcm_uframes_t)MIN(end - track->written, track->copy_frames - index);
        if (areas)
            snd_pcm_areas_copy(own, (snd_pcm_uframes_t)index, areas, offset, channels, run, track->format.id);
        else
            snd_pcm_areas_silence(own, (snd_pcm_uframes_t)index, channels, run, track->format.id);
        offset += run;
        track->written += (int64_t)run;
    }
    push(track);
}

static int64_t queued_buffer_frames(const struct track *track)
{
    return MIN(track->buffer_frames, track_frames(track, MAX_QUEUED_BUFFER_S));
}

static bool start_stream(struct track *track, double fade_s)
{
    foley_sound sound = FOLEY_SOUND_INIT;
    sound.fade = fade_s;
    sound.paused = track->is_paused;
    double queue_s = (double)queued_buffer_frames(track) / track->rate + MAX_LEAD_S + UNREPORTED_S;
    track->voice = foley_stream_live(track->audio, &sound, track->rate, track->routing.channels, queue_s);
    track->first = track->pushed = track->position;
    push(track);
    return track->voice.id;
}

bool track_start(struct track *track)
{
    return start_stream(track, 0);
}

/* A stream cannot give frames back, so a new one takes over from the present position. */
void track_rewind(struct track *track, int64_t frames)
{
    track_follow(track);
    track->written -= frames;
    track->position = MIN(track->position, track->written);
    if (!track->voice.id || track->pushed <= track->written)
        return;
    track_stop(track);
    start_stream(track, CROSSFADE_S);
}

void track_pause(struct track *track, bool is_paused)
{
    track->is_paused = is_paused;
    foley_set_paused(track->audio, track->voice, is_paused);
}

void track_complete(struct track *track)
{
    track->is_complete = true;
    push(track);
}

bool track_follow(struct track *track)
{
    foley_voice_info info = FOLEY_VOICE_INFO_INIT;
    bool has_all = track->is_complete && track->pushed == track->written;
    if (foley_get_voice(track->audio, track->voice, &info) == FOLEY_VOICE_ENDED) {
        track->position = has_all ? track->written : track->position;
        return has_all;
    }
    /* The library's position is an estimate. So a complete track is over only when its stream has ended, and
     * any other waits for a daemon that has stalled, rather than invite frames for which there is no room. */
    int64_t furthest = has_all ? track->written - 1
                               : track->pushed + (int64_t)foley_stream_room(track->audio, track->voice) -
                                     queued_buffer_frames(track) - track_frames(track, MAX_LEAD_S);
    int64_t position = track->first + track_frames(track, info.position);
    track->position = MAX(track->position, MIN(position, furthest));
    if (!has_all)
        push(track);
    return true;
}
