/* WAV, AIFF and their kin, FLAC, Opus and MP3, through libsndfile. */
#include "daemon/decode/codec.h"
#include "daemon/decode/comments.h"
#include "daemon/decode/speakers.h"

#include <sndfile.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    OPUS_RATE = 48000,
    /* An Opus decoder only converges on the samples of an unbroken decode. The 80 ms that libsndfile allows
     * for that leave an error that can be heard at a loop's seam. */
    OPUS_PREROLL_FRAMES = OPUS_RATE / 2,
    /* An MP3 frame's data may start many frames before it (85 at 8 kbit/s), and libsndfile allows for 4. */
    MPEG_PREROLL_FRAMES = 96 * 576,
};

struct sndfile {
    SNDFILE *file;
    int subtype;
    int64_t position;
};

static sf_count_t on_length(void *range)
{
    return ((struct byte_range *)range)->length;
}

static sf_count_t on_seek(sf_count_t offset, int whence, void *range)
{
    return byte_range_seek(range, offset, whence);
}

/* Given the size of an MP3 file that has no Xing header, libsndfile guesses its length from the first frame
 * and stops there. Told that the size is 0, it counts the frames. */
static sf_count_t on_seek_hiding_size(sf_count_t offset, int whence, void *range)
{
    return on_seek(offset, whence == SEEK_END ? SEEK_SET : whence, range);
}

static sf_count_t on_read(void *bytes, sf_count_t count, void *range)
{
    return count > 0 ? (sf_count_t)byte_range_read(range, bytes, (size_t)count) : 0;
}

static sf_count_t on_tell(void *range)
{
    return ((struct byte_range *)range)->cursor;
}

static int sample_bytes(int subtype)
{
    switch (subtype) {
    case SF_FORMAT_PCM_S8:
    case SF_FORMAT_PCM_U8:
        return 1;
    case SF_FORMAT_PCM_24:
    case SF_FORMAT_DWVW_24:
    case SF_FORMAT_ALAC_20:
    case SF_FORMAT_ALAC_24:
        return 3;
    case SF_FORMAT_PCM_32:
    case SF_FORMAT_ALAC_32:
    case SF_FORMAT_FLOAT:
    case SF_FORMAT_DOUBLE:
        return 4;
    default:
        return 2;
    }
}

static const char *unsupported_wav_codec(unsigned tag)
{
    static const struct {
        unsigned first, last;
        const char *name;
    } codecs[] = {
        {0x0069, 0x0069, "Xbox ADPCM inside WAV"},
        {0x00ff, 0x00ff, "AAC inside WAV"},
        {0x0160, 0x0163, "WMA inside WAV"},
        {0x0165, 0x0166, "XMA inside WAV"},
        {0x0270, 0x0270, "ATRAC3 inside WAV"},
        {0x1600, 0x1610, "AAC inside WAV"},
        {0x2000, 0x2001, "AC-3 or DTS inside WAV"},
        {0x674f, 0x6771, "Vorbis inside WAV"},
        {0xffff, 0xffff, "a Wwise or other private one inside WAV"},
    };
    for (size_t i = 0; i < sizeof codecs / sizeof *codecs; i++)
        if (tag >= codecs[i].first && tag <= codecs[i].last)
            return codecs[i].name;
    return NULL;
}

static bool refuse_unopened(struct track *track, struct fault *fault)
{
    /* All threads share this code, so another's open may have cleared it. */
    int error = sf_error(NULL);
    const char *codec = unsupported_wav_codec(track->chunks.wav_codec);
    if (codec)
        return refuse_codec(&track->range, fault, codec);
    return byte_range_refuse(&track->range, fault,
                             "the %s file is truncated, damaged or in an unsupported codec (libsndfile: %s)",
                             container_name(track->container), error ? sf_error_number(error) : "no reason");
}

/* The layout chunk of AIFF and CAF. */
static void take_channel_map(struct track *track, SNDFILE *file)
{
    static const struct {
        int theirs;
        enum speaker ours;
    } names[] = {
        {SF_CHANNEL_MAP_LEFT, SPEAKER_LEFT},
        {SF_CHANNEL_MAP_FRONT_LEFT, SPEAKER_LEFT},
        {SF_CHANNEL_MAP_FRONT_LEFT_OF_CENTER, SPEAKER_LEFT},
        {SF_CHANNEL_MAP_RIGHT, SPEAKER_RIGHT},
        {SF_CHANNEL_MAP_FRONT_RIGHT, SPEAKER_RIGHT},
        {SF_CHANNEL_MAP_FRONT_RIGHT_OF_CENTER, SPEAKER_RIGHT},
        {SF_CHANNEL_MAP_LFE, SPEAKER_LFE},
        {SF_CHANNEL_MAP_REAR_LEFT, SPEAKER_BACK_LEFT},
        {SF_CHANNEL_MAP_REAR_RIGHT, SPEAKER_BACK_RIGHT},
        {SF_CHANNEL_MAP_REAR_CENTER, SPEAKER_BACK_CENTRE},
        {SF_CHANNEL_MAP_SIDE_LEFT, SPEAKER_SIDE_LEFT},
        {SF_CHANNEL_MAP_SIDE_RIGHT, SPEAKER_SIDE_RIGHT},
    };
    int map[MAX_SPEAKERS], channels = track->format.channels;
    if (channels < 3 || !sf_command(file, SFC_GET_CHANNEL_MAP_INFO, map, channels * (int)sizeof *map))
        return;
    for (int channel = 0; channel < channels; channel++) {
        track->format.speakers[channel] = SPEAKER_CENTRE;
        for (size_t i = 0; i < sizeof names / sizeof *names; i++)
            if (names[i].theirs == map[channel])
                track->format.speakers[channel] = names[i].ours;
    }
}

/* The first loop of a WAV's smpl chunk, or an AIFF's sustain loop. */
static void take_instrument_loop(struct track *track, SNDFILE *file)
{
    SF_INSTRUMENT instrument = {0};
    if (!sf_command(file, SFC_GET_INSTRUMENT, &instrument, sizeof instrument) || instrument.loop_count < 1 ||
        instrument.loops[0].mode == SF_LOOP_NONE)
        return;
    track->loop = (struct loop){
        .named = true,
        .not_forward = instrument.loops[0].mode != SF_LOOP_FORWARD,
        .start = instrument.loops[0].start,
        /* libsndfile adds one to make the end exclusive, which wraps 0xffffffff to zero. */
        .end = instrument.loops[0].end ? (int64_t)instrument.loops[0].end : LOOP_TO_THE_END,
    };
}

static void take_metadata(struct track *track, SNDFILE *file)
{
    struct comments comments = {0};
    if (track->container == CONTAINER_OPUS) {
        comments_read_opus(&comments, &track->range);
        track->loop = comments_loop(&comments);
        speakers_vorbis(&track->format);
    } else if (track->container == CONTAINER_FLAC) {
        comments_read_flac(&comments, &track->range);
        track->loop = comments_loop(&comments);
        if (comments.values[COMMENT_MASK] > 0)
            speakers_from_mask(&track->format, (uint32_t)comments.values[COMMENT_MASK]);
    } else {
        take_instrument_loop(track, file);
        if (track->container == CONTAINER_AIFF)
            speakers_aiff(&track->format);
        if (track->chunks.wav_codec)
            speakers_from_mask(&track->format, track->chunks.wav_channel_mask);
        else
            take_channel_map(track, file);
    }
}

/* libsndfile completes a short last block of IMA ADPCM with the bytes of an earlier one, which is noise. A
 * block has, for each channel, a word with one sample and then words with eight. */
static int64_t ima_adpcm_frames(const struct track *track)
{
    int64_t word_bytes = 4 * track->format.channels, block_bytes = track->chunks.wav_block_bytes;
    int64_t blocks = track->chunks.data_bytes / block_bytes;
    int64_t last_words = track->chunks.data_bytes % block_bytes / word_bytes;
    return blocks * ((block_bytes - word_bytes) * 8 / word_bytes + 1) + (last_words ? last_words * 8 - 7 : 0);
}

static int64_t claimed_frames(const struct track *track, const SF_INFO *info)
{
    if (track->chunks.wav_codec == WAV_IMA_ADPCM && track->chunks.wav_block_bytes > 0 &&
        track->chunks.data_bytes > 0 && ima_adpcm_frames(track) < info->frames)
        return ima_adpcm_frames(track);
    return info->frames < 0 || info->frames == SF_COUNT_MAX ? 0 : info->frames;
}

static bool sndfile_open(struct track *track, struct fault *fault)
{
    struct sndfile *sndfile = track->state = calloc(1, sizeof *sndfile);
    if (!sndfile)
        return byte_range_no_memory(&track->range, fault);
    SF_VIRTUAL_IO io = {.get_filelen = on_length, .seek = on_seek, .read = on_read, .tell = on_tell};
    if (track->container == CONTAINER_MPEG) {
        io.seek = on_seek_hiding_size;
        track->preroll_frames = MPEG_PREROLL_FRAMES;
    }
    SF_INFO info = {0};
    sndfile->file = sf_open_virtual(&io, SFM_READ, &info, &track->range);
    if (!sndfile->file)
        return refuse_unopened(track, fault);
    if (track->container == CONTAINER_OPUS) {
        /* Opus counts frames at 48 kHz, but libsndfile decodes at a rate near the encoder's input. */
        int rate = OPUS_RATE;
        if (info.samplerate != rate) {
            if (!sf_command(sndfile->file, SFC_SET_ORIGINAL_SAMPLERATE, &rate, sizeof rate))
                return byte_range_no_memory(&track->range, fault);
            sf_command(sndfile->file, SFC_GET_CURRENT_SF_INFO, &info, sizeof info);
        }
        track->preroll_frames = OPUS_PREROLL_FRAMES;
    }
    if (!track_set_format(track, info.samplerate, info.channels, fault))
        return false;
    sndfile->subtype = info.format & SF_FORMAT_SUBMASK;
    track->sample_bytes = sample_bytes(sndfile->subtype);
    track->format.frames = claimed_frames(track, &info);
    take_metadata(track, sndfile->file);
    return true;
}

static void sndfile_close(struct track *track)
{
    struct sndfile *sndfile = track->state;
    if (sndfile->file)
        sf_close(sndfile->file);
    free(sndfile);
}

/* These go on past bytes that could not be read, and make up the samples. */
static bool ignores_short_reads(int subtype)
{
    return subtype == SF_FORMAT_IMA_ADPCM || subtype == SF_FORMAT_MS_ADPCM || subtype == SF_FORMAT_GSM610;
}

static int64_t sndfile_read(struct track *track, float *samples, int64_t frames)
{
    struct sndfile *sndfile = track->state;
    if (track->format.frames > 0 && frames > track->format.frames - sndfile->position)
        frames = track->format.frames - sndfile->position;
    int64_t failures = track->range.failures;
    int64_t got = frames > 0 ? sf_readf_float(sndfile->file, samples, frames) : 0;
    if (got < frames && sf_error(sndfile->file) && !track->flaw)
        track->flaw = FLAW_DAMAGED;
    if (got <= 0 || (track->range.failures != failures && ignores_short_reads(sndfile->subtype)))
        return 0;
    sndfile->position += got;
    return got;
}

static bool sndfile_seek(struct track *track, int64_t frame)
{
    struct sndfile *sndfile = track->state;
    int64_t failures = track->range.failures;
    sndfile->position = frame;
    return sf_seek(sndfile->file, frame, SEEK_SET) == frame && track->range.failures == failures;
}

const struct codec codec_sndfile = {
    .open = sndfile_open, .close = sndfile_close, .read = sndfile_read, .seek = sndfile_seek};
