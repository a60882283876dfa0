/* Ogg Vorbis, through libvorbisfile: libsndfile's Vorbis seeks report success and land elsewhere. */
#include "daemon/decode/codec.h"
#include "daemon/decode/comments.h"
#include "daemon/decode/speakers.h"

#include <errno.h>
#include <stdlib.h>

#define OV_EXCLUDE_STATIC_CALLBACKS
#include <vorbis/vorbisfile.h>

/* libvorbisfile tells a failure from the end by errno. It must see a file that has shrunk as failing, or it
 * searches for ever for pages that it knows were there. */
static size_t on_read(void *bytes, size_t size, size_t count, void *context)
{
    struct byte_range *range = context;
    int64_t failures = range->failures;
    size_t got = byte_range_read(range, bytes, size * count);
    errno = range->failures == failures ? 0 : EIO;
    return got / size;
}

static int on_seek(void *range, ogg_int64_t offset, int whence)
{
    return byte_range_seek(range, offset, whence) < 0 ? -1 : 0;
}

static long on_tell(void *range)
{
    return (long)((struct byte_range *)range)->cursor;
}

static bool link_matches(const struct track *track, int link)
{
    const vorbis_info *info = ov_info(track->state, link);
    return info->rate == track->format.rate && info->channels == track->format.channels;
}

/* Files joined end to end are one sound, for as long as their formats agree. */
static void add_up_links(struct track *track)
{
    for (int link = 0; link < ov_streams(track->state); link++) {
        int64_t frames = ov_pcm_total(track->state, link);
        if (!link_matches(track, link)) {
            track->flaw = FLAW_FORMAT_CHANGES;
            return;
        }
        if (frames < 0 || frames > INT64_MAX - track->format.frames)
            return;
        track->format.frames += frames;
    }
}

static void take_comments(struct track *track)
{
    vorbis_comment *list = ov_comment(track->state, 0);
    struct comments comments = {0};
    for (int i = 0; i < list->comments; i++)
        comments_add(&comments, list->user_comments[i], (size_t)list->comment_lengths[i]);
    track->loop = comments_loop(&comments);
}

static bool vorbis_open(struct track *track, struct fault *fault)
{
    OggVorbis_File *file = malloc(sizeof *file);
    if (!file)
        return byte_range_no_memory(&track->range, fault);
    ov_callbacks callbacks = {.read_func = on_read, .seek_func = on_seek, .tell_func = on_tell};
    if (ov_open_callbacks(&track->range, file, NULL, 0, callbacks) != 0) {
        free(file);
        return byte_range_refuse(&track->range, fault, "the Ogg Vorbis file is %s",
                                 track->flaw ? "truncated before its first sound" : "damaged in its headers");
    }
    track->state = file;
    const vorbis_info *info = ov_info(file, 0);
    if (!track_set_format(track, info->rate, info->channels, fault))
        return false;
    speakers_vorbis(&track->format);
    track->sample_bytes = 2;
    add_up_links(track);
    take_comments(track);
    return true;
}

static void vorbis_close(struct track *track)
{
    ov_clear(track->state);
    free(track->state);
}

static int64_t vorbis_read(struct track *track, float *samples, int64_t frames)
{
    enum { MAX_BLOCK_FRAMES = 8192 };
    int wanted = frames < MAX_BLOCK_FRAMES ? (int)frames : MAX_BLOCK_FRAMES, link;
    float **planes;
    long got;
    while ((got = ov_read_float(track->state, &planes, wanted, &link)) == OV_HOLE)
        track->flaw = FLAW_DAMAGED;
    if (got <= 0 || !link_matches(track, link))
        return 0;
    int channels = track->format.channels;
    for (int channel = 0; channel < channels; channel++)
        for (long frame = 0; frame < got; frame++)
            samples[frame * channels + channel] = planes[channel][frame];
    return got;
}

static bool vorbis_seek(struct track *track, int64_t frame)
{
    return ov_pcm_seek(track->state, frame) == 0 && ov_pcm_tell(track->state) == frame;
}

const struct codec codec_vorbis = {
    .open = vorbis_open, .close = vorbis_close, .read = vorbis_read, .seek = vorbis_seek};
