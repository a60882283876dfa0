/* The null and file outputs, driven as the audio thread drives them. */
#include "daemon/output/output.h"

#include <setjmp.h>
#include <sndfile.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

enum { RATE = 8000, BLOCK = 256 };

struct fixture {
    char path[64];
    struct output *output;
    int channels;
    int64_t frames;
    atomic_int changes;
    struct recording old_recording;
    double first_s;
};

static void on_wake(void *owner)
{
    (void)owner;
}

static void on_changed(void *owner)
{
    ((struct fixture *)owner)->changes++;
}

static int set_up(void **state)
{
    struct fixture *f = *state = calloc(1, sizeof *f);
    stpcpy(f->path, "/tmp/foley-output-XXXXXX");
    return close(mkstemp(f->path));
}

static int tear_down(void **state)
{
    struct fixture *f = *state;
    output_close(f->output);
    unlink(f->path);
    free(f);
    return 0;
}

static struct output *try_open(struct fixture *f, enum output_kind kind, const char *path,
                               struct fault *fault)
{
    struct output_config config = {.kind = kind,
                                   .path = path,
                                   .device = "",
                                   .rate = RATE,
                                   .channels = f->channels,
                                   .block_frames = BLOCK,
                                   .queue_blocks = 3,
                                   .old_recording = f->old_recording,
                                   .first_s = f->first_s,
                                   .wake = on_wake,
                                   .changed = on_changed,
                                   .owner = f};
    return output_open(&config, fault);
}

static void open_file(struct fixture *f, int channels)
{
    struct fault fault;
    output_close(f->output);
    f->channels = channels;
    f->frames = 0;
    f->output = try_open(f, OUTPUT_FILE, f->path, &fault);
    assert_non_null(f->output);
}

/* Never zero, and different for each sample nearby. */
static float sample_at(int64_t index)
{
    return (float)(index % 9973 + 1) / 16384;
}

static void write_at_once(struct fixture *f, int frames)
{
    float block[BLOCK * 8];
    for (int i = 0; i < frames * f->channels; i++)
        block[i] = sample_at(f->frames * f->channels + i);
    output_write(f->output, block, frames);
    f->frames += frames;
}

static void write_frames(struct fixture *f, int frames)
{
    for (; frames > 0; frames -= BLOCK) {
        output_wait_for_room(f->output);
        write_at_once(f, frames < BLOCK ? frames : BLOCK);
    }
}

/* Checks that each sample is in its place or silent, and returns the frames that are silent. */
static int64_t check_file(const struct fixture *f, int64_t frames)
{
    SF_INFO info = {0};
    SNDFILE *file = sf_open(f->path, SFM_READ, &info);
    assert_non_null(file);
    assert_int_equal(info.frames, frames);
    assert_int_equal(info.samplerate, RATE);
    assert_int_equal(info.channels, f->channels);
    assert_int_equal(info.format, SF_FORMAT_FLOAT | (f->channels > 2 ? SF_FORMAT_WAVEX : SF_FORMAT_WAV));
    float *samples = calloc((size_t)(frames * f->channels + 1), sizeof(float));
    assert_int_equal(sf_readf_float(file, samples, frames), frames);
    int64_t silent = 0;
    for (int64_t i = 0; i < frames * f->channels; i++) {
        silent += samples[i] == 0;
        assert_true(samples[i] == 0 || samples[i] == sample_at(i));
    }
    free(samples);
    sf_close(file);
    return silent / f->channels;
}

/* libsndfile repairs a stale header as it reads, so this reads the header itself. */
static int64_t declared_frames(const struct fixture *f)
{
    unsigned char header[256];
    FILE *file = fopen(f->path, "re");
    assert_non_null(file);
    size_t length = fread(header, 1, sizeof header, file);
    fclose(file);
    const unsigned char *data = memmem(header, length, "data", 4);
    assert_non_null(data);
    int64_t bytes = data[4] | data[5] << 8 | data[6] << 16 | (int64_t)data[7] << 24;
    struct stat info;
    assert_int_equal(stat(f->path, &info), 0);
    assert_int_equal(info.st_size, data + 8 - header + bytes);
    assert_int_equal(bytes % (f->channels * 4), 0);
    return bytes / (f->channels * 4);
}

static void null_output_is_unpaced_and_reports_that_it_is_suspended(void **state)
{
    struct fixture *f = *state;
    struct fault fault;
    struct output_status status;
    f->channels = 2;
    f->output = try_open(f, OUTPUT_NULL, NULL, &fault);
    assert_int_equal(output_demand(f->output), OUTPUT_UNPACED);
    write_frames(f, BLOCK);
    output_status(f->output, &status);
    assert_int_equal(status.state, OUTPUT_PLAYING);
    output_suspend(f->output, true);
    output_status(f->output, &status);
    assert_int_equal(status.state, OUTPUT_SUSPENDED);
}

static void file_is_whole_and_exact_while_it_is_still_open(void **state)
{
    struct fixture *f = *state;
    for (int i = 0; i < 3; i++) {
        open_file(f, (int[]){2, 6, 8}[i]);
        assert_int_equal(declared_frames(f), 0);
        write_frames(f, 20 * RATE + 1);
        output_wait_until_written(f->output);
        assert_int_equal(declared_frames(f), f->frames);
        assert_int_equal(check_file(f, f->frames), 0);
    }
}

static void eight_channels_are_labelled_with_side_speakers(void **state)
{
    struct fixture *f = *state;
    open_file(f, 8);
    SNDFILE *file = sf_open(f->path, SFM_READ, &(SF_INFO){0});
    int speakers[8];
    assert_true(sf_command(file, SFC_GET_CHANNEL_MAP_INFO, speakers, sizeof speakers));
    sf_close(file);
    assert_int_equal(speakers[4], SF_CHANNEL_MAP_REAR_LEFT);
    assert_int_equal(speakers[7], SF_CHANNEL_MAP_SIDE_RIGHT);
}

static void skipped_time_becomes_silence_in_its_place(void **state)
{
    struct fixture *f = *state;
    open_file(f, 2);
    for (int i = 0; i < 3; i++) {
        write_frames(f, i * 300);
        output_skip(f->output, 50001);
        f->frames += 50001;
    }
    output_wait_until_written(f->output);
    assert_int_equal(declared_frames(f), f->frames);
    assert_int_equal(check_file(f, f->frames), 3 * 50001);
}

static void writer_that_outruns_the_disk_loses_sound_but_not_time(void **state)
{
    struct fixture *f = *state;
    open_file(f, 2);
    struct output_status status = {0};
    while (!status.underruns && f->frames < 10000000) {
        write_at_once(f, 1);
        output_status(f->output, &status);
    }
    output_close(f->output);
    f->output = NULL;
    assert_int_equal(check_file(f, f->frames), status.underruns);
}

static void assert_ended(struct fixture *f, const char *cause)
{
    struct output_status status;
    output_status(f->output, &status);
    assert_int_equal(status.state, OUTPUT_ABSENT);
    assert_non_null(strstr(status.problem, cause));
    assert_non_null(strstr(status.problem, f->path));
    assert_int_equal(f->changes, 1);
}

static void full_disk_is_reported_and_leaves_whole_frames(void **state)
{
    struct fixture *f = *state;
    open_file(f, 6);
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100003, before.rlim_max});
    write_frames(f, 5 * RATE);
    output_wait_until_written(f->output);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_ended(f, "File too large");
    assert_in_range(declared_frames(f), 4000, 100003 / 24);
    assert_int_equal(check_file(f, declared_frames(f)), 0);
}

static void file_ends_validly_at_the_limit_of_wav(void **state)
{
    struct fixture *f = *state;
    open_file(f, 2);
    output_skip(f->output, (1 << 29) - 1000);
    write_frames(f, 2000);
    output_wait_until_written(f->output);
    assert_ended(f, "4 GiB");
    assert_in_range(declared_frames(f), (1 << 29) - 999, (1 << 29) - 16);
}

/* Opens the output of a new daemon that starts at this frame, and returns the old daemon's. */
static struct output *open_beside(struct fixture *f, int channels, int64_t frame)
{
    struct output *old = f->output;
    struct output_status status;
    output_wait_until_written(old);
    output_status(old, &status);
    f->output = NULL;
    f->old_recording = status.recording;
    f->first_s = (double)frame / RATE;
    open_file(f, channels);
    return old;
}

static void write_halves(struct output *output, int64_t first, int64_t end)
{
    for (int64_t frame = first; frame < end; frame++) {
        output_wait_for_room(output);
        output_write(output, (float[]){sample_at(2 * frame) / 2, sample_at(2 * frame + 1) / 2}, 1);
    }
}

static void two_daemons_add_into_one_file_and_a_tail_counts_only_in_its_time(void **state)
{
    struct fixture *f = *state;
    open_file(f, 2);
    write_frames(f, 1000);
    struct output *old = open_beside(f, 2, 900);
    output_skip(f->output, 100);
    output_go_ahead(old);
    write_halves(old, 1000, 5000);
    write_halves(f->output, 1000, 3000);
    output_close(old);
    output_wait_until_written(f->output);
    assert_int_equal(check_file(f, 3000), 0);
    output_close(f->output);
    f->output = NULL;
    assert_int_equal(declared_frames(f), 3000);
}

static void other_speakers_begin_another_file_and_keep_the_old_one(void **state)
{
    struct fixture *f = *state;
    open_file(f, 2);
    write_frames(f, 1000);
    output_close(open_beside(f, 6, 1000));
    write_frames(f, 300);
    output_wait_until_written(f->output);
    struct fixture old = {.channels = 2};
    stpcpy(old.path, f->path);
    assert_int_equal(check_file(&old, 1000), 0);
    output_take_over(f->output);
    assert_int_equal(check_file(f, 300), 0);
    stpcpy(strchr(old.path, 0), ".old");
    assert_int_equal(check_file(&old, 1000), 0);
    unlink(old.path);
}

static void file_that_cannot_be_made_is_a_failure_that_names_it(void **state)
{
    struct fixture *f = *state;
    struct fault fault;
    f->channels = 2;
    unlink(f->path);
    assert_int_equal(mkfifo(f->path, 0600), 0);
    assert_null(try_open(f, OUTPUT_FILE, f->path, &fault));
    assert_non_null(strstr(fault.message, f->path));
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(null_output_is_unpaced_and_reports_that_it_is_suspended),
        TEST(file_is_whole_and_exact_while_it_is_still_open),
        TEST(eight_channels_are_labelled_with_side_speakers),
        TEST(skipped_time_becomes_silence_in_its_place),
        TEST(writer_that_outruns_the_disk_loses_sound_but_not_time),
        TEST(full_disk_is_reported_and_leaves_whole_frames),
        TEST(file_ends_validly_at_the_limit_of_wav),
        TEST(two_daemons_add_into_one_file_and_a_tail_counts_only_in_its_time),
        TEST(other_speakers_begin_another_file_and_keep_the_old_one),
        TEST(file_that_cannot_be_made_is_a_failure_that_names_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
