#include "daemon/decode/sniff.h"

#include "daemon/decode/mpeg.h"
#include "daemon/decode/ogg.h"

#include <string.h>
#include <strings.h>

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

static const struct playable containers[] = {
    {"RIFF????WAVE", CONTAINER_WAV}, {"RIFX????WAVE", CONTAINER_RIFX}, {"RF64????WAVE", CONTAINER_RF64},
    {"riff\x2e\x91", CONTAINER_W64}, {"FORM????AIFF", CONTAINER_AIFF}, {"FORM????AIFC", CONTAINER_AIFF},
    {"caff????desc", CONTAINER_CAF}, {".snd", CONTAINER_AU},           {"fLaC", CONTAINER_FLAC},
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
    {"Creative Voice", "Creative VOC"},
    {"FORM????8SVX", "Amiga 8SVX"},
    {"FSB5", "an FMOD bank"},
    {"RIFF????FEV ", "an FMOD bank"},
    {"BKHD", "a Wwise bank"},
    {"Extended Module:", "XM tracker music"},
    {"IMPM", "IT tracker music"},
};

static const struct unplayable other_ogg_codecs[] = {
    {"Speex", "Speex"},
    {"\177FLAC", "FLAC inside Ogg"},
    {"\x80theora", "a Theora video"},
    {"fishead", "an Ogg video"},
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

/* Returns the offset after them, which may lie past the end. */
static int64_t skip_id3_tags(struct byte_range *range)
{
    enum { HEADER_BYTES = 10, HAS_FOOTER = 0x10, MAX_TAGS = 16 };
    int64_t offset = 0;
    for (int i = 0; i < MAX_TAGS; i++) {
        struct head head = head_at(range, offset);
        if (!matches(&head, "ID3???????") || head.bytes[3] > 4)
            break;
        int64_t size = 0;
        for (int at = 6; at < HEADER_BYTES; at++)
            size = size << 7 | (head.bytes[at] & 0x7f);
        offset += HEADER_BYTES + size + (head.bytes[5] & HAS_FOOTER ? HEADER_BYTES : 0);
    }
    return offset;
}

static bool sniff_ogg(struct byte_range *range, enum container *container, struct fault *fault)
{
    struct ogg_page page;
    if (!ogg_page_at(range, 0, &page) || page.end > range->length)
        return byte_range_refuse(range, fault, "the Ogg file is truncated or damaged in its first page");
    struct head packet = head_at(range, page.body);
    bool vorbis = matches(&packet, "\x01vorbis");
    if (vorbis || matches(&packet, "OpusHead")) {
        *container = vorbis ? CONTAINER_VORBIS : CONTAINER_OPUS;
        return true;
    }
    const char *codec = look_up(&packet, other_ogg_codecs, COUNT(other_ogg_codecs));
    return refuse_codec(range, fault, codec ? codec : "an unknown one inside Ogg");
}

static bool refuse_unknown(struct byte_range *range, const struct head *head, struct fault *fault)
{
    const char *text = text_kind(head);
    if (text)
        return byte_range_refuse(range, fault, "not a sound file (it starts like %s)", text);
    if (head->count < 4)
        return byte_range_refuse(range, fault, "not a sound file (it is too short)");
    return byte_range_refuse(
        range, fault,
        "not a sound file (it starts with the bytes %02x %02x %02x %02x; for raw PCM, give "
        "its format, rate and channels)",
        head->bytes[0], head->bytes[1], head->bytes[2], head->bytes[3]);
}

bool sniff(struct byte_range *range, enum container *container, struct fault *fault)
{
    int64_t tag_bytes = skip_id3_tags(range);
    if (tag_bytes >= range->length)
        return byte_range_refuse(range, fault, "it has an ID3 tag but no sound; it may be truncated");
    if (tag_bytes > 0)
        byte_range_narrow(range, tag_bytes, range->length - tag_bytes);

    struct head head = head_at(range, 0);
    for (size_t i = 0; i < COUNT(containers); i++) {
        if (matches(&head, containers[i].pattern)) {
            *container = containers[i].container;
            return true;
        }
    }
    if (matches(&head, "OggS"))
        return sniff_ogg(range, container, fault);
    const char *what = look_up(&head, other_codecs, COUNT(other_codecs));
    if (what)
        return refuse_codec(range, fault, what);
    what = look_up(&head, other_files, COUNT(other_files));
    if (what)
        return byte_range_refuse(range, fault, "not a sound file (it starts like %s)", what);

    int64_t first_frame = mpeg_find_first_frame(range);
    if (first_frame < 0)
        return refuse_unknown(range, &head, fault);
    byte_range_narrow(range, first_frame, range->length - first_frame);
    *container = CONTAINER_MPEG;
    return true;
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
