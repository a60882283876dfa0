/* WAV, AIFF, their kin and raw PCM, through libsndfile. */
#include "daemon/decode/part.h"
#include "daemon/decode/speakers.h"

#include <inttypes.h>
#include <sndfile.h>
#include <sys/param.h>

struct sndfile {
    SNDFILE *file;
};

static sf_count_t on_length(void *range)
{
    return ((struct byte_range *)range)->length;
}

static sf_count_t on_seek(sf_count_t offset, int whence, void *range)
{
    return byte_range_seek(range, offset, whence);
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

static bool refuse_unopened(struct part *part, struct fault *fault)
{
    /* libsndfile keeps one error for all threads, so an open on another thread may have cleared it. */
    int error = sf_error(NULL);
    const char *codec = unsupported_wav_codec(part->chunks.wav_codec);
    if (codec)
        return refuse_codec(&part->range, fault, codec);
    return byte_range_refuse(&part->range, fault,
                             "the %s file is truncated, damaged or in an unsupported codec (libsndfile: %s)",
                             part->format_name, error ? sf_error_number(error) : "no reason");
}

/* The layout chunk of AIFF and CAF. */
static void take_channel_map(struct part *part, SNDFILE *file)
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
    int map[MAX_SPEAKERS], channels = part->format.channels;
    if (channels < 3 || !sf_command(file, SFC_GET_CHANNEL_MAP_INFO, map, channels * (int)sizeof *map))
        return;
    for (int channel = 0; channel < channels; channel++) {
        part->format.speakers[channel] = SPEAKER_CENTRE;
        for (size_t i = 0; i < sizeof names / sizeof *names; i++)
            if (names[i].theirs == map[channel])
                part->format.speakers[channel] = names[i].ours;
    }
}

/* The first loop of a WAV's smpl chunk, or an AIFF's sustain loop. */
static void take_instrument_loop(struct part *part, SNDFILE *file)
{
    SF_INSTRUMENT instrument = {0};
    if (!sf_command(file, SFC_GET_INSTRUMENT, &instrument, sizeof instrument) || instrument.loop_count < 1 ||
        instrument.loops[0].mode == SF_LOOP_NONE)
        return;
    part->loop = (struct loop){
        .named = true,
        .not_forward = instrument.loops[0].mode != SF_LOOP_FORWARD,
        .start = instrument.loops[0].start,
        /* libsndfile adds one to make the end exclusive, which wraps 0xffffffff to zero. */
        .end = instrument.loops[0].end ? (int64_t)instrument.loops[0].end : LOOP_TO_THE_END,
    };
}

/* One cue point starts a loop, and a second ends it. More than two are markers of some other kind. */
static void take_cue_loop(struct part *part, SNDFILE *file)
{
    SF_CUES cues = {0};
    if (!sf_command(file, SFC_GET_CUE, &cues, sizeof cues) || cues.cue_count < 1 || cues.cue_count > 2)
        return;
    int64_t one = cues.cue_points[0].sample_offset;
    int64_t other = cues.cue_count == 2 ? cues.cue_points[1].sample_offset : part->format.frames;
    int64_t start = MIN(one, other), end = MIN(MAX(one, other), part->format.frames);
    if (end - start >= 2) /* cue points that make no loop were not meant as one, and deserve no warning */
        part->loop = (struct loop){.named = true, .start = start, .end = end};
}

static void take_metadata(struct part *part, SNDFILE *file)
{
    take_instrument_loop(part, file);
    if (part->container == CONTAINER_AIFF)
        speakers_aiff(&part->format);
    if (part->chunks.wav_codec)
        speakers_from_mask(&part->format, part->chunks.wav_channel_mask);
    else
        take_channel_map(part, file);
    if (part->chunks.wav_codec && !part->loop.named)
        take_cue_loop(part, file);
}

/* libsndfile completes a short last block of IMA ADPCM with the bytes of an earlier one, which is noise. A
 * block has, for each channel, a word with one sample and then words with eight. */
static int64_t ima_adpcm_frames(const struct part *part)
{
    int64_t word_bytes = 4 * part->format.channels, block_bytes = part->chunks.wav_block_bytes;
    int64_t blocks = part->chunks.data_bytes / block_bytes;
    int64_t last_words = part->chunks.data_bytes % block_bytes / word_bytes;
    return blocks * ((block_bytes - word_bytes) * 8 / word_bytes + 1) + (last_words ? last_words * 8 - 7 : 0);
}

static int64_t claimed_frames(const struct part *part, const SF_INFO *info)
{
    if (part->chunks.wav_codec == WAV_IMA_ADPCM && part->chunks.wav_block_bytes > 0 &&
        part->chunks.data_bytes > 0 && ima_adpcm_frames(part) < info->frames)
        return ima_adpcm_frames(part);
    return info->frames;
}

static bool describe_raw(struct part *part, SF_INFO *info, struct fault *fault)
{
    const struct media_input *input = &part->range.input;
    if (!part_set_format(part, input->rate, input->channels, fault))
        return false;
    int subtype = input->encoding == ENCODING_S16 ? SF_FORMAT_PCM_16 : SF_FORMAT_FLOAT;
    int frame_bytes = sample_bytes(subtype) * input->channels;
    *info = (SF_INFO){.samplerate = input->rate,
                      .channels = input->channels,
                      .format = SF_FORMAT_RAW | SF_ENDIAN_LITTLE | subtype};
    return input->length % frame_bytes == 0 ||
           byte_range_refuse(&part->range, fault,
                             "its %" PRId64
                             " bytes are not a whole number of %d-byte frames; check its format and channels",
                             input->length, frame_bytes);
}

static bool sndfile_open(struct part *part, struct fault *fault)
{
    struct sndfile *sndfile = part->state;
    SF_VIRTUAL_IO io = {.get_filelen = on_length, .seek = on_seek, .read = on_read, .tell = on_tell};
    SF_INFO info = {0};
    if (part->container == CONTAINER_RAW && !describe_raw(part, &info, fault))
        return false;
    if (!(sndfile->file = sf_open_virtual(&io, SFM_READ, &info, &part->range)))
        return refuse_unopened(part, fault);
    if (!part_set_format(part, info.samplerate, info.channels, fault))
        return false;
    int subtype = info.format & SF_FORMAT_SUBMASK;
    part->sample_bytes = sample_bytes(subtype);
    part->format.frames = claimed_frames(part, &info);
    /* The subtypes up to A-law have samples of a fixed size, so libsndfile divides the bytes by that. */
    part->length_is_exact = subtype <= SF_FORMAT_ALAW && info.frames <= part->range.length / info.channels;
    take_metadata(part, sndfile->file);
    return true;
}

static void sndfile_close(struct part *part)
{
    struct sndfile *sndfile = part->state;
    if (sndfile->file)
        sf_close(sndfile->file);
}

static int64_t sndfile_read(struct part *part, float *samples, int64_t frames)
{
    int64_t got = sf_readf_float(((struct sndfile *)part->state)->file, samples, frames);
    return MAX(got, 0);
}

static bool sndfile_seek(struct part *part, int64_t frame)
{
    return sf_seek(((struct sndfile *)part->state)->file, frame, SEEK_SET) == frame;
}

const struct codec codec_sndfile = {sizeof(struct sndfile), sndfile_open, sndfile_close, sndfile_read,
                                    sndfile_seek};
