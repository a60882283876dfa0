/* The commands `play` and `test`. They use libfoley as a game does, so they play on through a restart of the
 * daemon. */
#include "client-lib/foleyctl/command.h"
#include "client-lib/foleyctl/show.h"
#include "foley.h"
#include "protocol/base/text.h"
#include "protocol/rules/volume.h"

#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

#define SHOW_EVERY_S 0.1
#define TONE_S 0.7

enum { TIMEOUT_S = 5, READ_BYTES = 65536, MAX_PIPED_BYTES = 1 << 30, TONE_RATE = 48000 };

static foley *open_audio(const struct invocation *invocation)
{
    foley_options options = FOLEY_OPTIONS_INIT;
    foley_status status = FOLEY_STATUS_INIT;
    options.socket = invocation->flags[FLAG_socket];
    foley *audio =
        foley_open(invocation->flags[FLAG_name] ? invocation->flags[FLAG_name] : "foleyctl", &options);
    if (!audio) {
        report_error("%s", foley_last_error());
        return NULL;
    }
    /* If nothing listens on the socket, fail at once instead of waiting for the timeout. */
    struct session probe;
    bool listens = session_connect(&probe, options.socket);
    session_close(&probe);
    bool connected = listens && foley_wait_connected(audio, TIMEOUT_S) == FOLEY_OK;
    foley_get_status(audio, &status);
    if (*status.problem)
        report_error("%s%s", connected ? "warning: " : "", status.problem);
    if (connected)
        return audio;
    foley_close(audio);
    return NULL;
}

static void show_progress(foley *audio, foley_voice voice, const char *name)
{
    foley_voice_info info = FOLEY_VOICE_INFO_INIT;
    foley_get_voice(audio, voice, &info);
    int columns = terminal_columns(STDERR_FILENO) - 1, bar = columns > 60 ? 24 : 0;
    fprintf(stderr, "\r%s %s %s / %s\033[K", show_fitted(name, MIN(columns - bar - 20, 36)).text,
            show_bar(info.duration > 0 ? info.position / info.duration : 0, bar).text,
            show_time(info.position).text, show_time(info.duration).text);
}

/* Shows the voice's progress until it ends or the user interrupts. Returns the exit status. */
static int wait_for_voice(foley *audio, foley_voice voice, const char *path)
{
    name_text name;
    text_copy(name, sizeof name, basename(path), strlen(basename(path)));
    if (!voice.id)
        return report_error("%s: %s", path, foley_last_error());
    bool shows = isatty(STDERR_FILENO);
    for (foley_event event = FOLEY_EVENT_INIT; !is_interrupted();) {
        foley_wait_voice(audio, voice, SHOW_EVERY_S);
        if (shows)
            fputs("\r\033[K", stderr);
        while (foley_poll_event(audio, &event)) {
            if (event.type == FOLEY_EVENT_LOADED && *event.message)
                report_error("warning: %s", event.message);
            if (event.type == FOLEY_EVENT_ENDED && event.voice.id == voice.id)
                return event.reason == FOLEY_END_FINISHED
                           ? 0
                           : report_error("%s", *event.message ? event.message : "it was cut short");
        }
        if (shows)
            show_progress(audio, voice, name);
    }
    if (shows)
        fputs("\r\033[K", stderr);
    return 0;
}

static bool read_input(struct buffer *bytes)
{
    for (ssize_t size = 1; size; bytes->end += (size_t)size) {
        if (bytes->end > MAX_PIPED_BYTES || !buffer_reserve(bytes, READ_BYTES))
            return !report_error(
                "standard input: it is too long to hold; save it to a file, and use --stream");
        if ((size = read(STDIN_FILENO, bytes->data + bytes->end, READ_BYTES)) < 0)
            return !report_error("standard input: %s", strerror(errno));
    }
    return bytes->end || !report_error("standard input: it is empty");
}

static int play_file(foley *audio, foley_sound sound, bool streams, const char *path, struct buffer *input)
{
    foley_data data = FOLEY_DATA_INIT;
    if (strcmp(path, "-") != 0) {
        data.path = path;
    } else if (input->end || read_input(input)) {
        data.bytes = input->data;
        data.length = input->end;
        data.name = path = "standard input";
    } else {
        return 1;
    }
    if (streams)
        return wait_for_voice(audio, foley_stream(audio, &sound, &data), path);
    if (!(sound.clip = foley_load(audio, &data)).id)
        return report_error("%s: %s", path, foley_last_error());
    int result = wait_for_voice(audio, foley_play(audio, &sound), path);
    foley_unload(audio, sound.clip);
    return result;
}

static bool read_numbers(const char *text, float *numbers, int count, double least, double most)
{
    for (int i = 0; i < count; i++) {
        double number;
        if (!(text = volume_parse_number(text, &number)) || *text++ != (i + 1 < count ? ',' : '\0') ||
            number < least || number > most)
            return false;
        numbers[i] = (float)number;
    }
    return true;
}

static int read_sound(const char *const *flags, foley_sound *sound)
{
    struct fault fault;
    float at[3] = {0};
    if (flags[FLAG_gain] && !volume_parse(flags[FLAG_gain], &sound->gain, &fault))
        return report_usage_error("--gain: %s", fault.message);
    if (flags[FLAG_pitch] && !read_numbers(flags[FLAG_pitch], &sound->pitch, 1, 0.001, 100))
        return report_usage_error("--pitch: \"%s\" is not a number from 0.001 to 100", flags[FLAG_pitch]);
    if (flags[FLAG_position] && !read_numbers(flags[FLAG_position], at, 3, -1e9, 1e9))
        return report_usage_error("--position: \"%s\" is not three numbers, such as -3,0,1.5",
                                  flags[FLAG_position]);
    sound->positioned = flags[FLAG_position] != NULL;
    sound->position = (foley_vec3){at[0], at[1], at[2]};
    return 0;
}

int command_play(struct invocation *invocation)
{
    foley_sound sound = FOLEY_SOUND_INIT;
    int result = read_sound(invocation->flags, &sound);
    foley *audio = result ? NULL : open_audio(invocation);
    if (!audio)
        return result ? result : 1;
    catch_interrupts();
    /* With --loop, the daemon loops a single file without a gap. Several files are repeated as a list. */
    bool loops = invocation->flags[FLAG_loop];
    sound.repeat = !(loops && invocation->word_count == 1);
    struct buffer input = {0};
    do
        for (int i = 0; i < invocation->word_count && !is_interrupted(); i++)
            result |= play_file(audio, sound, invocation->flags[FLAG_stream], invocation->words[i], &input);
    while (loops && !result && !is_interrupted());
    buffer_finish(&input);
    foley_close(audio);
    return result;
}

struct tone {
    int channel, channels;
    double hz;
};

static size_t render_tone(void *user, float *samples, size_t frames)
{
    const struct tone *tone = user;
    for (size_t i = 0; i < frames; i++) {
        double envelope = MIN(sin(M_PI * (double)i / (double)frames) * 4, 1);
        samples[i * (size_t)tone->channels + (size_t)tone->channel] =
            (float)(0.25 * envelope * sin(2 * M_PI * tone->hz * (double)i / TONE_RATE));
    }
    return frames;
}

int command_test(struct invocation *invocation)
{
    /* The speakers in clockwise order, each with the index of its sample in a frame. */
    static const struct {
        const char *name;
        int channel;
    } speakers[] = {{"front left", 0}, {"centre", 2},    {"front right", 1}, {"side right", 7},
                    {"back right", 5}, {"back left", 4}, {"side left", 6},   {"subwoofer", 3}};
    struct tone tone = {.channels = (int)number_at(invocation->session.welcome, "channels")};
    foley *audio = open_audio(invocation);
    int result = !audio;
    catch_interrupts();
    for (size_t i = 0; i < sizeof speakers / sizeof *speakers && !result && !is_interrupted(); i++) {
        tone.channel = speakers[i].channel;
        tone.hz = tone.channel == 3 ? 60 : 440;
        if (tone.channel >= tone.channels)
            continue;
        puts(speakers[i].name);
        fflush(stdout);
        foley_generator generator = {sizeof generator, TONE_RATE, tone.channels, (float)TONE_S,
                                     render_tone,      NULL,      &tone};
        foley_sound sound = FOLEY_SOUND_INIT;
        sound.clip = foley_load_keyed(audio, i, &generator);
        result = wait_for_voice(audio, foley_play(audio, &sound), speakers[i].name);
    }
    foley_close(audio);
    return result;
}
