/* The command `record`, which writes the daemon's final mix, or one client's sound, to a file while the
 * sound plays on. */
#include "client-lib/foleyctl/command.h"
#include "client-lib/foleyctl/show.h"
#include "client-lib/foleyctl/sound_file.h"
#include "protocol/base/clock.h"
#include "protocol/rules/volume.h"

#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

#define SHOW_EVERY_S 0.1

enum { STEP_SAMPLES = 4096 };

struct recording {
    const char *path;
    const char *client; /* This is NULL for the final mix. */
    struct sound_file file;
    int rate, channels;
    int64_t frames, most_frames;
    float peak;
    double shown_s;
};

/* Adds frames to the file, up to the length that was asked for. If `bytes` is NULL, it adds silence. */
static bool append(struct recording *recording, const char *bytes, int64_t frames)
{
    float samples[STEP_SAMPLES] = {0};
    for (frames = MIN(frames, recording->most_frames - recording->frames); frames > 0;) {
        int64_t step = MIN(frames, STEP_SAMPLES / recording->channels);
        size_t count = (size_t)(step * recording->channels);
        if (bytes)
            memcpy(samples, bytes, count * sizeof(float));
        bytes = bytes ? bytes + count * sizeof(float) : NULL;
        for (size_t i = 0; i < count; i++)
            recording->peak = MAX(recording->peak, fabsf(samples[i]));
        if (!sound_file_write(&recording->file, samples, step))
            return false;
        recording->frames += step;
        frames -= step;
    }
    return true;
}

static void show_progress(struct recording *recording)
{
    if (monotonic_s() - recording->shown_s < SHOW_EVERY_S)
        return;
    sf_command(recording->file.sound, SFC_UPDATE_HEADER_NOW, NULL, 0);
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r%s  %s %9s\033[K", show_time((double)recording->frames / recording->rate).text,
                show_meter((double)recording->peak, MIN(terminal_columns(STDERR_FILENO) - 22, 40)).text,
                show_decibels((double)recording->peak).text);
    recording->peak = 0;
    recording->shown_s = monotonic_s();
}

static bool append_mix_event(struct recording *recording, const json_t *mix)
{
    const json_t *data = json_at(mix, "data");
    int64_t missed = (int64_t)number_at(mix, "missed");
    if (missed)
        report_error("%.2f s were missed, and are silent in the file", (double)missed / recording->rate);
    size_t frames = json_string_length(data) / sizeof(float) / (size_t)recording->channels;
    return append(recording, NULL, missed) && append(recording, json_string_value(data), (int64_t)frames);
}

static bool has_same_format(const struct recording *recording, const json_t *welcome)
{
    return number_at(welcome, "rate") == recording->rate &&
           number_at(welcome, "channels") == recording->channels;
}

static json_t *record_args(const struct recording *recording)
{
    return recording->client ? json_pack("{so}", "client", json_string_nocheck(recording->client)) : NULL;
}

/* A daemon of release 0.1.0 would ignore the name, and send the whole mix. */
static bool can_record(const struct recording *recording, const json_t *welcome)
{
    if (!recording->client || strcmp(text_at(welcome, "version"), "0.1.0") != 0)
        return true;
    report_error("this foleyd is too old to record one client; restart it, or record the whole mix");
    return false;
}

static int record(struct invocation *invocation, struct recording *recording)
{
    struct session *session = &invocation->session;
    while (!is_interrupted() && recording->frames < recording->most_frames) {
        json_t *event = session_event(session, SHOW_EVERY_S);
        bool written =
            strcmp(text_at(event, "0"), "mix") != 0 || append_mix_event(recording, json_array_get(event, 1));
        json_decref(event);
        if (!written)
            break; /* sound_file_close will report the cause */
        show_progress(recording);
        if (event || session->fault.code == FAULT_TIMEOUT)
            continue;
        /* The daemon has gone. Wait for the next one, and record the time in between as silence, which is
         * what was heard. */
        double gone_s = monotonic_s();
        if (!reconnect(invocation, INFINITY))
            break;
        if (!has_same_format(recording, session->welcome))
            return report_error("%s: it ends here, as foleyd has come back with another rate or layout",
                                recording->path);
        if (!can_record(recording, session->welcome))
            return 1;
        session_send(session, false, "record", record_args(recording), -1);
        append(recording, NULL, (int64_t)((monotonic_s() - gone_s) * recording->rate));
    }
    return 0;
}

static int format_for(const char *path)
{
    const char *ending = strrchr(path, '.');
    if (ending && strcasecmp(ending, ".flac") == 0)
        return SF_FORMAT_FLAC | SF_FORMAT_PCM_24;
    return ending && strcasecmp(ending, ".wav") == 0 ? SF_FORMAT_RF64 | SF_FORMAT_FLOAT : 0;
}

int command_record(struct invocation *invocation)
{
    struct session *session = &invocation->session;
    struct recording recording = {.path = invocation->words[invocation->word_count - 1],
                                  .client = invocation->word_count > 1 ? invocation->words[0] : NULL,
                                  .rate = (int)number_at(session->welcome, "rate"),
                                  .channels = (int)number_at(session->welcome, "channels")};
    SF_INFO info = {
        .samplerate = recording.rate, .channels = recording.channels, .format = format_for(recording.path)};
    double seconds = 1e9;
    const char *given = invocation->flags[FLAG_seconds],
               *rest = given ? volume_parse_number(given, &seconds) : "";
    if (!info.format)
        return report_usage_error("%s: the name must end in .wav or .flac", recording.path);
    if (!rest || *rest || seconds <= 0 || seconds > 1e9)
        return report_usage_error("--seconds: \"%s\" is not a number above 0", given);
    recording.most_frames = llround(seconds * recording.rate);
    if (!can_record(&recording, session->welcome))
        return 1;
    catch_interrupts();
    signal(SIGXFSZ, SIG_IGN);
    json_t *allowed = session_call(session, "record", record_args(&recording));
    json_decref(allowed);
    if (!allowed)
        return report_session_error(invocation);
    struct fault fault;
    if (!sound_file_open(&recording.file, recording.path, &info, &fault))
        return report_error("%s", fault.message);
    /* This writes a plain WAV file, and uses RF64 only if the file passes WAV's limit of 4 GiB. */
    sf_command(recording.file.sound, SFC_RF64_AUTO_DOWNGRADE, NULL, SF_TRUE);
    sf_command(recording.file.sound, SFC_SET_CLIPPING, NULL, SF_TRUE);
    int result = record(invocation, &recording);
    bool complete = sound_file_close(&recording.file, &fault);
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
    if (!complete)
        return report_error("%s", fault.message);
    printf("Recorded %s\n", show_time((double)recording.frames / recording.rate).text);
    return result;
}
