#include "daemon/decode/sniff.h"

#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Patterns match from the first byte, and '?' matches any. */
struct playable {
    const char *pattern;
    enum container container;
};

struct unplayable {
    const char *pattern;
    const char *what;
};

/* libsndfile is given only what is listed here. With anything else it would look for a Macintosh resource
 * fork, by opening files, and its guesses take some junk for sound. */
static const struct playable containers[] = {
    {"RIFF????WAVE", CONTAINER_WAV},  {"RIFX????WAVE", CONTAINER_RIFX},
    {"RF64????WAVE", CONTAINER_RF64}, {"riff\x2e\x91", CONTAINER_W64},
    {"FORM????AIFF", CONTAINER_AIFF}, {"FORM????AIFC", CONTAINER_AIFF},
    {"caff????desc", CONTAINER_CAF},  {".snd", CONTAINER_AU},
    {"fLaC", CONTAINER_FLAC},         {"OggS", CONTAINER_OGG},
    {"FORM????8SVX", CONTAINER_OLD},  {"FORM????16SV", CONTAINER_OLD},
    {"NIST_1A", CONTAINER_OLD},       {"dns.", CONTAINER_OLD},
    {" paf", CONTAINER_OLD},          {"fap ", CONTAINER_OLD},
    {"2BIT", CONTAINER_OLD},          {"PVF1", CONTAINER_OLD},
    {"ALawSoundFile", CONTAINER_OLD}, {"\x64\xa3", CONTAINER_OLD}, /* IRCAM */
    {"\xf0\x7e?\x01", CONTAINER_OLD},                              /* a MIDI sample dump */
    {"MATLAB 5", CONTAINER_OLD},      {"Extended Instrument:", CONTAINER_OLD},
};

static const struct unplayable other_codecs[] = {
    {"????ftyp", "AAC or another codec in an M4A or MP4 file"},
    {"\xff\xf1", "AAC"},
    {"\xff\xf9", "AAC"},
    {"ADIF", "AAC"},
    {"MThd", "MIDI"},
    {"RIFF????RMID", "MIDI"},
    {"RIFF????XWMA", "xWMA"},
    {"RIFF????AVI ", "an AVI video"},
    {"\x30\x26\xb2\x75", "WMA"},
    {"\x1a\x45\xdf\xa3", "WebM or Matroska"},
    {"\x0b\x77", "AC-3"},
    {"#!AMR", "AMR"},
    {"wvpk", "WavPack"},
    {"MAC ", "Monkey's Audio"},
    {"MPCK", "Musepack"},
    {"qoaf", "QOA"},
    {"Creative Voice", "Creative VOC in several blocks"},
    {"FSB5", "an FMOD bank"},
    {"RIFF????FEV ", "an FMOD bank"},
    {"BKHD", "a Wwise bank"},
    {"Extended Module:", "XM tracker music"},
    {"IMPM", "IT tracker music"},
};

static const struct unplayable other_ogg_codecs[] = {
    {"Speex", "Speex"},
    {"\x80theora", "a Theora video with no sound"},
};

static const struct unplayable other_files[] = {
    {"version https://git-lfs", "a Git LFS pointer; run \"git lfs pull\""},
    {"/annex/objects/", "a git-annex pointer; run \"git annex get\""},
    {"PK\x03\x04", "a ZIP archive; unpack it, or give the range of a stored entry"},
    {"\x1f\x8b", "gzip data; unpack it"},
    {"\x89PNG", "a PNG image"},
    {"\xff\xd8\xff", "a JPEG image"},
    {"%PDF", "a PDF document"},
    {"\177ELF", "a program"},
    {"\xff\xfe", "UTF-16 text"},
};

struct head {
    uint8_t bytes[256];
    size_t count;
};

static struct head head_at(struct byte_range *range, int64_t offset)
{
    struct head head = {0};
    head.count = byte_range_peek(range, offset, head.bytes, sizeof head.bytes - 1);
    return head;
}

static bool matches(const struct head *head, const char *pattern)
{
    for (size_t i = 0; pattern[i]; i++)
        if (i >= head->count || (pattern[i] != '?' && (uint8_t)pattern[i] != head->bytes[i]))
            return false;
    return true;
}

static const char *look_up(const struct head *head, const struct unplayable *table, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (matches(head, table[i].pattern))
            return table[i].what;
    return NULL;
}

static const char *text_kind(const struct head *head)
{
    for (size_t i = 0; i < head->count; i++)
        if (head->bytes[i] < '\t' || (head->bytes[i] > '\r' && head->bytes[i] < ' '))
            return NULL;
    const char *text = (const char *)head->bytes;
    if (strcasestr(text, "<html") || strcasestr(text, "<!doctype html"))
        return "an HTML page; the download may have failed";
    return strstr(text, "<?xml") ? "XML" : "text";
}

/* Returns the offset after the ID3 and APE tags that the range starts with, which may lie past the end. */
static int64_t skip_tags(struct byte_range *range)
{
    enum { ID3_BYTES = 10, ID3_HAS_FOOTER = 0x10, ID3V1_BYTES = 128, APE_BYTES = 32, APE_IS_HEADER = 0x20 };
    for (int64_t offset = 0;;) {
        struct head head = head_at(range, offset);
        if (matches(&head, "ID3???????") && head.bytes[3] <= 4) {
            int64_t size = 0;
            for (int at = 6; at < ID3_BYTES; at++)
                size = size << 7 | (head.bytes[at] & 0x7f);
            offset += ID3_BYTES + size + (head.bytes[5] & ID3_HAS_FOOTER ? ID3_BYTES : 0);
        } else if (matches(&head, "APETAGEX") && head.bytes[23] & APE_IS_HEADER) {
            offset += APE_BYTES + (int64_t)little_endian(head.bytes + 12, 4);
        } else if (matches(&head, "TAG") && range->start > 0) {
            offset += ID3V1_BYTES; /* it ends the file that this one was joined to */
        } else {
            return offset;
        }
    }
}

/* libsndfile understands only the first block of a VOC file, and would play later blocks' headers as clicks.
 */
static bool is_voc_of_one_block(const struct head *head, int64_t length)
{
    enum { BLOCK_SIZE_AT = 27, MAX_OTHER_BYTES = 48 };
    return matches(head, "Creative Voice File") &&
           length <= (int64_t)little_endian(head->bytes + BLOCK_SIZE_AT, 3) + MAX_OTHER_BYTES;
}

static enum container container_at(struct byte_range *range, int64_t offset)
{
    struct head head = head_at(range, offset);
    for (size_t i = 0; i < COUNT(containers); i++)
        if (matches(&head, containers[i].pattern))
            return containers[i].container;
    return is_voc_of_one_block(&head, range->length - offset) ? CONTAINER_OLD : CONTAINER_MPEG;
}

/* The Ogg and FLAC libraries step over junk, such as the padding that some taggers leave after a tag. */
static int64_t skip_junk(struct byte_range *range, int64_t offset)
{
    enum { REACH = 65536 };
    int64_t found = byte_range_find(range, offset, REACH, "OggS\0\2", 6);
    if (found < 0)
        found = byte_range_find(range, offset, REACH, "fLaC\0\0\0\x22", 8);
    return found < 0 ? offset : found;
}

bool sniff(struct byte_range *range, enum container *container, int64_t *offset, struct fault *fault)
{
    *offset = skip_tags(range);
    if ((*container = container_at(range, *offset)) != CONTAINER_MPEG)
        return true;
    struct head head = head_at(range, *offset);
    const char *codec = look_up(&head, other_codecs, COUNT(other_codecs));
    if (codec)
        return refuse_codec(range, fault, codec);
    if (!matches(&head, "\xff") && !look_up(&head, other_files, COUNT(other_files)))
        *offset = skip_junk(range, *offset);
    *container = container_at(range, *offset);
    return true;
}

enum container sniff_ogg_stream(struct byte_range *range, int64_t packet)
{
    struct head head = head_at(range, packet);
    if (matches(&head, "\x01vorbis"))
        return CONTAINER_VORBIS;
    if (matches(&head, "OpusHead"))
        return CONTAINER_OPUS;
    return matches(&head, "\177FLAC") ? CONTAINER_OGG_FLAC : CONTAINER_OGG;
}

bool refuse_ogg_stream(struct byte_range *range, int64_t packet, struct fault *fault)
{
    struct head head = head_at(range, packet);
    const char *codec = look_up(&head, other_ogg_codecs, COUNT(other_ogg_codecs));
    return refuse_codec(range, fault, codec ? codec : "an unknown one inside Ogg");
}

bool refuse_unknown(struct byte_range *range, struct fault *fault)
{
    struct head head = head_at(range, 0);
    if (skip_tags(range) > 0)
        return byte_range_refuse(range, fault, "it has a tag but no sound; it may be truncated");
    const char *what = look_up(&head, other_files, COUNT(other_files));
    if (what || (what = text_kind(&head)))
        return byte_range_refuse(range, fault, "not a sound file (it starts like %s)", what);
    if (head.count < 4)
        return byte_range_refuse(range, fault, "not a sound file (it is too short)");
    return byte_range_refuse(
        range, fault,
        "not a sound file (it starts with the bytes %02x %02x %02x %02x; for raw PCM, give "
        "its format, rate and channels)",
        head.bytes[0], head.bytes[1], head.bytes[2], head.bytes[3]);
}

const char *container_name(enum container container)
{
#define X(constant, name) name,
    static const char *const names[] = {CONTAINERS(X)};
#undef X
    return names[container];
}

bool refuse_codec(const struct byte_range *range, struct fault *fault, const char *codec)
{
    return byte_range_refuse(range, fault,
                             "unsupported codec (%s); convert it to Ogg Vorbis, Opus, FLAC or WAV", codec);
}
