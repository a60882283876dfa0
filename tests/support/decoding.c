#include "tests/support/decoding.h"

#include <fcntl.h>
#include <math.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

static const char functions[] =
    "ff() { ffmpeg -v error -nostdin -y \"$@\"; }; "
    "junk() { sox -R -r 8000 -n -t raw -b 32 -e signed - synth $(($1 + 99))s whitenoise | gzip -1 | tail -c "
    "$1; }; "
    "le32() { for s in 0 8 16 24; do printf \"\\\\$(printf %o $(($1 >> s & 255)))\"; done; }; "
    "id3v1() { printf 'TAG%-125s' Title; }; "
    "id3v2() { printf 'ID3\\3\\0\\0\\0\\10\\0\\12APIC\\0\\2\\0\\0\\0\\0\\0image/jpeg\\0\\3\\0'; junk 131058; "
    "}; "
    "ape_end() { printf APETAGEX; for n in 2000 90058 1 $1 0 0; do le32 $n; done; }; "
    "ape() { ape_end 0xa0000000; le32 90000; le32 2; printf 'Cover Art (Front)\\0'; junk 90000; "
    "ape_end 0x80000000; }";

void shell(const char *command)
{
    struct outcome outcome = process_run("set -e; cd %s; %s; %s", sandbox_path(""), functions, command);
    if (outcome.status != 0)
        fail_msg("%s: %s", command, outcome.text);
}

/* The fourth channel is low, because encoders keep only the bass of what may be an LFE channel. */
void make_sweep(const char *options)
{
    shell(formatted(
        "sox -R -D -r 48000 -c 8 -n -r 48000 -b 16 -c 2 %s in.wav synth 2 sine 200-2500 sine 2000-500 "
        "sine 700-900 sine 40-70 sine 300-1200 sine 1500-1100 sine 400-600 sine 950-350 gain -6 "
        "remix $(seq %s); sox in.wav a.wav trim 0 1; sox in.wav b.wav trim 1",
        options, strstr(options, "-c ") ? formatted("%c", strstr(options, "-c ")[3]) : "2"));
}

void add_cues(const char *source, const char *cues)
{
    shell(formatted("set -- %s; (cat %s; printf 'cue '; le32 $((4 + 24 * $#)); le32 $#; for at; do "
                    "le32 $at; le32 0; printf data; le32 0; le32 0; le32 $at; done) >cue.wav; "
                    "le32 $(($(wc -c <cue.wav) - 8)) | dd of=cue.wav bs=1 seek=4 conv=notrunc",
                    cues, source));
}

bool lacks_ffmpeg(const char *command)
{
    return !getenv("FOLEY_FFMPEG") && strstr(command, "ff -");
}

static int descriptor = -1;

struct decoder *open_decoder(const char *name, struct fault *fault)
{
    descriptor = open(sandbox_path(name), O_RDONLY | O_CLOEXEC);
    assert_true(descriptor >= 0);
    return decoder_open(&(struct media_input){.name = name, .fd = descriptor, .length = -1}, fault);
}

void close_decoder(struct decoder *decoder)
{
    decoder_close(decoder);
    assert_int_equal(lseek(descriptor, 0, SEEK_CUR), 0); /* the offset is shared with the game */
    close(descriptor);
}

double rms_difference(const float *one, const float *other, int64_t count)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += pow(one[i] - other[i], 2);
    return count ? sqrt(sum / (double)count) : 0;
}

/* Returns what went wrong, or "". */
static const char *try_seeks(struct decoder *decoder, const struct decoded *whole)
{
    enum { SEEKS = 13, FRAMES = 1500 };
    int64_t length = whole->format.frames, channels = whole->format.channels;
    float samples[FRAMES * MAX_SPEAKERS] = {0};
    for (int i = 1; i <= SEEKS + 2; i++) {
        int64_t frame = i <= SEEKS ? length * (i * 5 % SEEKS) / SEEKS : length - (SEEKS + 2 - i);
        int64_t got = decoder_seek(decoder, frame) ? decoder_read(decoder, samples, FRAMES) : -1;
        if (got != MIN(FRAMES, length - frame) ||
            rms_difference(samples, whole->samples + frame * channels, got * channels) > 2e-4)
            return formatted("a seek to frame %ld went wrong", (long)frame);
    }
    return "";
}

struct decoded decode(const char *name)
{
    struct fault fault = {0};
    struct decoded decoded = {.warning = ""};
    struct decoder *decoder = open_decoder(name, &fault);
    decoded.refusal = formatted("%s", fault.message);
    if (decoder) {
        decoded.format = *decoder_format(decoder);
        int64_t frames = decoded.format.frames;
        decoded.samples = keep(calloc((size_t)(frames + 1) * MAX_SPEAKERS, sizeof(float)));
        assert_int_equal(decoder_read(decoder, decoded.samples, frames + 1), frames);
        assert_false(decoder_failed(decoder, &fault));
        decoded.warning = formatted("%s", decoder_warning(decoder));
        /* A hole moves what follows it, in a decode from the start but not after a seek. */
        if (!strstr(decoded.warning, "a part is missing"))
            decoded.refusal = try_seeks(decoder, &decoded);
    }
    close_decoder(decoder);
    return decoded;
}

/* sox and ffmpeg give the channels in WAV's order. */
static void sort_channels(struct decoded *decoded)
{
    static const enum speaker order[] = {SPEAKER_LEFT,        SPEAKER_RIGHT,     SPEAKER_CENTRE,
                                         SPEAKER_LFE,         SPEAKER_BACK_LEFT, SPEAKER_BACK_RIGHT,
                                         SPEAKER_BACK_CENTRE, SPEAKER_SIDE_LEFT, SPEAKER_SIDE_RIGHT};
    int channels = decoded->format.channels;
    for (int64_t frame = 0; frame < decoded->format.frames; frame++) {
        float unsorted[MAX_SPEAKERS], *next = decoded->samples + frame * channels;
        memcpy(unsorted, next, (size_t)channels * sizeof *next);
        for (int place = 0; place < SPEAKER_COUNT; place++)
            for (int channel = 0; channel < channels; channel++)
                if (decoded->format.speakers[channel] == order[place])
                    *next++ = unsorted[channel];
    }
}

/* Runs a command that writes floats to the file `raw`, and returns them. */
static float *floats_from(const char *command, int channels, int64_t *frames)
{
    shell(command);
    struct stat status;
    FILE *file = fopen(sandbox_path("raw"), "re");
    assert_int_equal(fstat(fileno(file), &status), 0);
    float *samples = keep(malloc((size_t)status.st_size + 1));
    *frames = (int64_t)fread(samples, sizeof(float) * (size_t)channels, (size_t)status.st_size, file);
    fclose(file);
    return samples;
}

/* One frame early or late makes an error of about 0.06. */
static const char *compare_with_sweep(const struct recipe *recipe, const struct decoded *ours)
{
    int channels = ours->format.channels;
    int64_t frames;
    float *sweep = floats_from(formatted("sox in.wav -t f32 raw vol %g pad %ds %ds@1",
                                         recipe->gain ? recipe->gain : 1, recipe->late, recipe->gap),
                               channels, &frames);
    double error = rms_difference(ours->samples, sweep, MIN(frames, ours->format.frames) * channels);
    if (llabs(ours->format.frames - frames) <= recipe->spare && error < 0.03 &&
        frames - recipe->late - recipe->gap == 2 * ours->format.rate)
        return "";
    return formatted("%ld frames for the sweep's %ld, error %g. ", (long)ours->format.frames, (long)frames,
                     error);
}

static const char *compare_with_ffmpeg(const struct recipe *recipe, const struct decoded *ours)
{
    int channels = ours->format.channels;
    int64_t frames;
    float *theirs = floats_from("ff -i o.* -vn -f f32le raw || : >raw", channels, &frames);
    double error = rms_difference(ours->samples, theirs, MIN(frames, ours->format.frames) * channels);
    if (ours->format.frames == frames && error < (recipe->adpcm ? 3e-3 : 2e-4))
        return "";
    return formatted("%ld frames for ffmpeg's %ld, error %g. ", (long)ours->format.frames, (long)frames,
                     error);
}

void check_recipes(const struct recipe *recipes)
{
    int failures = 0;
    const char *sweep = NULL;
    for (const struct recipe *recipe = recipes; recipe->command; recipe++) {
        if (lacks_ffmpeg(recipe->command))
            continue;
        if (recipe == recipes || recipe->sweep != sweep)
            make_sweep((sweep = recipe->sweep) ? sweep : "");
        shell(formatted("rm -f o.*; %s; cp o.* sound", recipe->command));
        struct decoded ours = decode("sound");
        const char *problems = formatted("%s%s", ours.refusal, ours.warning);
        if (ours.samples) {
            sort_channels(&ours);
            bool asks_ffmpeg = getenv("FOLEY_FFMPEG") && !recipe->ffmpeg_differs;
            problems = formatted("%s%s%s", compare_with_sweep(recipe, &ours),
                                 asks_ffmpeg ? compare_with_ffmpeg(recipe, &ours) : "", problems);
        }
        if (*problems) {
            print_error("%s (%s): %s\n", recipe->command, sweep ? sweep : "", problems);
            failures++;
        }
    }
    assert_int_equal(failures, 0);
}

void check_same(const char *clean, const char *command)
{
    if (lacks_ffmpeg(command))
        return;
    shell(command);
    struct decoded wanted = decode(clean), found = decode("dirty");
    assert_non_null(wanted.samples);
    if (!found.samples || *found.refusal || *found.warning || found.format.frames != wanted.format.frames ||
        rms_difference(found.samples, wanted.samples, wanted.format.frames * wanted.format.channels) > 1e-6)
        fail_msg("%s: %ld frames for %ld. %s%s", command, (long)found.format.frames,
                 (long)wanted.format.frames, found.refusal, found.warning);
}
