/* Files whose rate or channels change part-way. The whole sound has the format of its first part. */
#include "tests/support/decoding.h"

/* ffmpeg 5.1 cannot follow such a change in Ogg. */
#define CHAIN(first, second)                                   \
    "sox a.wav " first " x.wav; sox b.wav " second             \
    " y.wav; oggenc -q 6 x.wav y.wav; cat x.ogg y.ogg >o.ogg", \
        .ffmpeg_differs = true

TEST(later_link_is_resampled)
{
    check_recipes((const struct recipe[]){{.command = CHAIN("", "-r 44100")},
                                          {.command = CHAIN("", "-r 11025")},
                                          {.command = CHAIN("", "-r 96000")},
                                          {.command = "(oggenc a.wav -o -; opusenc b.wav -) | cat >o.ogg",
                                           .sweep = "-r 22050",
                                           .ffmpeg_differs = true},
                                          {0}});
}

TEST(mono_is_copied_to_stereo_and_stereo_is_averaged_to_mono)
{
    make_sweep("");
    shell("sox -D b.wav -e float m.wav remix 1,2; sox -D m.wav -b 24 m.flac; sox a.wav a.flac; sox b.wav "
          "b.flac; "
          "sox -D a.wav -e float up.wav; sox -D m.wav m2.wav remix 1 1; sox -D up.wav m2.wav clean.wav");
    check_same("clean.wav", "cat a.flac m.flac >dirty");
    shell("sox -D m.wav m.wav clean.wav");
    check_same("clean.wav", "cat m.flac b.flac >dirty");
}

TEST(seeks_are_exact_far_into_a_resampled_part)
{
    shell("sox -n -r 48000 a.flac synth 0.1 sine 500; sox -n -r 44100 -c 2 b.flac synth 7 sine 200-3000 gain "
          "-6; "
          "cat a.flac b.flac >both");
    struct decoded both = decode("both");
    assert_string_equal(both.refusal, "");
    assert_int_equal(both.format.frames, 4800 + 7 * 48000);
}

TEST(joined_mp3_files_may_differ_in_rate_and_channels)
{
    shell("sox -n -r 44100 -c 2 a.wav synth 1 sine 500 gain -6; sox -n -r 24000 b.wav synth 1 sine 1000 gain "
          "-6; "
          "lame -t a.wav a.mp3; lame -t b.wav b.mp3; cat a.mp3 b.mp3 >both.mp3; "
          "sox b.mp3 -r 44100 -c 2 b.wav");
    struct decoded first = decode("a.mp3"), second = decode("b.mp3"), both = decode("both.mp3");
    assert_string_equal(formatted("%s%s", both.refusal, both.warning), "");
    assert_int_equal(both.format.frames, first.format.frames + second.format.frames * 44100 / 24000);
    assert_near(rms_difference(both.samples + 2 * first.format.frames, decode("b.wav").samples, 2 * 44100), 0,
                2e-3);
}

RUN_TESTS(SANDBOXED(later_link_is_resampled),
          SANDBOXED(mono_is_copied_to_stereo_and_stereo_is_averaged_to_mono),
          SANDBOXED(seeks_are_exact_far_into_a_resampled_part),
          SANDBOXED(joined_mp3_files_may_differ_in_rate_and_channels))
