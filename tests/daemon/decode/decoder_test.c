/* What a decoder makes of a file that is cut short, is damaged, or changes while it is open. */
#include "tests/support/decoding.h"

static const char *const files[] = {"in.wav", "ima.wav", "in.aiff", "in.flac", "in.oga",
                                    "in.ogg", "in.opus", "in.mp3",  "bare.mp3"};
enum { FILES = sizeof files / sizeof *files, FRAMES = 8 * 48000 };

/* Noise, so that each file is much larger than what the decoder keeps of it in memory. */
static void make_files(void)
{
    shell("sox -R -n -r 48000 -b 16 -c 2 in.wav synth 8 pinknoise gain -9; sox in.wav -e ima-adpcm ima.wav; "
          "sox in.wav in.aiff; flac in.wav; flac --ogg in.wav; oggenc -q 8 in.wav; "
          "opusenc --bitrate 256 in.wav in.opus; lame -f -b 256 in.wav in.mp3; lame -f -b 256 -t in.wav "
          "bare.mp3");
}

TEST(truncated_file_plays_what_it_has_with_a_warning)
{
    make_files();
    for (int i = 0; i < FILES; i++) {
        struct decoded whole = decode(files[i]);
        for (int tenths = 3; tenths < 10; tenths += 6) {
            shell(formatted("head -c $(($(wc -c <%s) * %d / 10 + 5)) %s >cut", files[i], tenths, files[i]));
            struct decoded cut = decode("cut");
            assert_string_equal(cut.refusal, "");
            assert_contains(cut.warning, "it is truncated, and");
            assert_between(cut.format.frames, FRAMES * tenths / 10.0 - 48000, FRAMES * tenths / 10.0 + 4800);
            assert_near(rms_difference(cut.samples, whole.samples, 2 * cut.format.frames), 0, 1e-6);
        }
    }
}

TEST(damage_in_the_middle_costs_only_what_it_touches)
{
    make_files();
    for (int i = 3; i < FILES - 1; i++) {
        shell(formatted("cp %s bad; junk 3000 | dd of=bad bs=1 seek=$(($(wc -c <bad) / 2)) conv=notrunc",
                        files[i]));
        struct decoded bad = decode("bad");
        assert_contains(bad.warning, "damaged");
        assert_between(bad.format.frames, FRAMES - 9600, FRAMES);
        static const float silence[2 * 4800];
        assert_between(rms_difference(bad.samples + 2 * 5 * 48000, silence, 2 * 4800), 0.02, 0.2);
    }
}

TEST(length_is_exact_only_where_the_frames_were_counted)
{
    make_sweep("");
    shell("lame -t in.wav in.mp3; oggenc in.wav; flac in.wav");
    const char *names[] = {"in.wav", "in.mp3", "in.ogg", "in.flac"};
    for (int i = 0; i < 4; i++) {
        struct decoder *decoder = open_decoder(names[i], &(struct fault){0});
        assert_int_equal(decoder_length_kind(decoder), i < 2 ? LENGTH_EXACT : LENGTH_ESTIMATED);
        close_decoder(decoder);
    }
}

TEST(estimate_that_is_far_too_high_is_lowered_by_reading)
{
    shell("sox -n -r 8000 -b 16 in.wav synth 60 sine 200-900 gain -6; oggenc in.wav; "
          "(head -c 9000 in.ogg; tail -c 9000 in.ogg) >gap.ogg");
    struct decoder *decoder = open_decoder("gap.ogg", &(struct fault){0});
    assert_int_equal(decoder_format(decoder)->frames, 60 * 8000);
    int64_t got = decoder_read(decoder, keep(calloc(60 * 8000, sizeof(float))), 60 * 8000);
    assert_between(got, 8000, 50 * 8000);
    assert_int_equal(decoder_format(decoder)->frames, got);
    assert_contains(decoder_warning(decoder), "a part is missing");
    close_decoder(decoder);
}

/* Reads a little, runs the command on the file `live`, and reads the rest. Returns the failure, or "". */
static const char *read_across(const char *name, const struct decoded *whole, const char *command)
{
    shell(formatted("cp %s live", name));
    struct fault fault = {0};
    struct decoder *decoder = open_decoder("live", &fault);
    float *samples = keep(calloc(2 * (size_t)whole->format.frames, sizeof(float)));
    int64_t got = decoder_read(decoder, samples, 4800);
    shell(command);
    got += decoder_read(decoder, samples + 2 * got, whole->format.frames - got);
    assert_near(rms_difference(samples, whole->samples, 2 * got), 0, 0);
    assert_int_equal(decoder_failed(decoder, &fault), got < whole->format.frames);
    assert_int_equal(decoder_seek(decoder, 0), got == whole->format.frames);
    close_decoder(decoder);
    return formatted("%s", fault.message);
}

TEST(file_that_changes_while_open_fails_and_gives_no_noise)
{
    make_files();
    shell("junk 2000000 >noise");
    for (int i = 0; i < FILES; i++) {
        struct decoded whole = decode(files[i]);
        assert_contains(read_across(files[i], &whole, "cat noise >live"),
                        "live: the file has shrunk or was overwritten");
        assert_contains(read_across(files[i], &whole, "dd if=noise of=live bs=100000 count=1 conv=notrunc"),
                        "overwritten");
        assert_contains(read_across(files[i], &whole, "truncate -s -1000 live"), "shrunk");
        assert_string_equal(read_across(files[i], &whole, "cat noise >>live"), "");
        assert_string_equal(read_across(files[i], &whole, "cp noise new; mv new live"), "");
    }
}

RUN_TESTS(SANDBOXED(truncated_file_plays_what_it_has_with_a_warning),
          SANDBOXED(damage_in_the_middle_costs_only_what_it_touches),
          SANDBOXED(length_is_exact_only_where_the_frames_were_counted),
          SANDBOXED(estimate_that_is_far_too_high_is_lowered_by_reading),
          SANDBOXED(file_that_changes_while_open_fails_and_gives_no_noise))
