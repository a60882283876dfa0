/* One link of Ogg Vorbis, through libvorbisfile. */
#include "daemon/decode/ogg.h"
#include "daemon/decode/part.h"
#include "daemon/decode/speakers.h"

#include <errno.h>
#include <limits.h>
#include <sys/param.h>

#define OV_EXCLUDE_STATIC_CALLBACKS
#include <vorbis/vorbisfile.h>

struct vorbis {
    OggVorbis_File file;
    bool starts_before_zero;
};

static OggVorbis_File *file_of(struct part *part)
{
    return &((struct vorbis *)part->state)->file;
}

/* libvorbisfile tells a failure from the end by errno. It must see a file that has shrunk as failing, or it
 * searches for ever for pages that it knows were there. */
static size_t on_read(void *bytes, size_t size, size_t count, void *context)
{
    struct part *part = context;
    size_t got = ((struct vorbis *)part->state)->starts_before_zero
                     ? ogg_read_with_later_timestamps(&part->range, part->ogg_serial, bytes, size * count)
                     : byte_range_read(&part->range, bytes, size * count);
    errno = part->range.failed ? EIO : 0;
    return got / size;
}

static int on_seek(void *part, ogg_int64_t offset, int whence)
{
    return byte_range_seek(&((struct part *)part)->range, offset, whence) < 0 ? -1 : 0;
}

static long on_tell(void *part)
{
    return (long)((struct part *)part)->range.cursor;
}

/* Whether the first timestamp is too low for the packets before it, by more than the one packet that
 * libvorbis can trim. A file that has just been opened holds those packets, and reading a copy of its
 * stream's state leaves them there. On the last page a low timestamp means something else: it trims the end.
 */
static bool starts_before_zero(OggVorbis_File *file)
{
    ogg_stream_state stream = file->os;
    ogg_packet packet = {.granulepos = -1};
    int64_t frames = 0, packet_frames = 0;
    for (long previous = 0; packet.granulepos == -1;) {
        if (ogg_stream_packetout(&stream, &packet) != 1)
            return false;
        long size = vorbis_packet_blocksize(ov_info(file, 0), &packet);
        if (size <= 0)
            continue;
        packet_frames = previous ? (previous + size) / 4 : 0;
        frames += packet_frames;
        previous = size;
    }
    return !packet.e_o_s && packet.granulepos < frames - packet_frames;
}

static bool open_file(struct part *part)
{
    ov_callbacks callbacks = {.read_func = on_read, .seek_func = on_seek, .tell_func = on_tell};
    byte_range_seek(&part->range, 0, SEEK_SET);
    return ov_open_callbacks(part, file_of(part), NULL, 0, callbacks) == 0;
}

static bool vorbis_open(struct part *part, struct fault *fault)
{
    struct vorbis *vorbis = part->state;
    bool opened = open_file(part);
    if (opened && starts_before_zero(&vorbis->file)) {
        vorbis->starts_before_zero = true;
        ov_clear(&vorbis->file);
        opened = open_file(part);
    }
    if (!opened)
        return part_refuse_headers(part, fault);
    const vorbis_info *info = ov_info(file_of(part), 0);
    if (!part_set_format(part, info->rate, info->channels, fault))
        return false;
    speakers_vorbis(&part->format);
    part->format.frames = ov_pcm_total(file_of(part), 0);
    const vorbis_comment *list = ov_comment(file_of(part), 0);
    for (int i = 0; i < list->comments; i++)
        tags_add_comment(&part->tags, list->user_comments[i], (size_t)list->comment_lengths[i]);
    return true;
}

static void vorbis_close(struct part *part)
{
    ov_clear(file_of(part));
}

static int64_t vorbis_read(struct part *part, float *samples, int64_t frames)
{
    int link, channels = part->format.channels;
    float **planes;
    long got;
    while ((got = ov_read_float(file_of(part), &planes, (int)MIN(frames, INT_MAX), &link)) == OV_HOLE)
        part->flaw = FLAW_DAMAGED;
    if (got <= 0 || link != 0)
        return 0;
    for (int channel = 0; channel < channels; channel++)
        for (long frame = 0; frame < got; frame++)
            samples[frame * channels + channel] = planes[channel][frame];
    return got;
}

static bool vorbis_seek(struct part *part, int64_t frame)
{
    return ov_pcm_seek(file_of(part), frame) == 0 && ov_pcm_tell(file_of(part)) == frame;
}

const struct codec codec_vorbis = {sizeof(struct vorbis), vorbis_open, vorbis_close, vorbis_read,
                                   vorbis_seek};
