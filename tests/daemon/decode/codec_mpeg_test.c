/* MP3 and MP2 files, as encoders write them and as people leave them. */
#include "tests/support/decoding.h"

/* Without an Info header, nothing says how much silence the encoder added. */
#define NO_INFO .late = 1105, .spare = 2304

TEST(mp3_with_an_info_header_has_its_exact_length)
{
    check_recipes(
        (const struct recipe[]){{.command = "lame in.wav o.mp3"},
                                {.command = "lame -V2 in.wav o.mp3"},
                                {.command = "lame -p -b 320 in.wav o.mp3"},
                                {.command = "lame -b 64 in.wav o.mp3", .sweep = "-r 22050 -c 1"},
                                {.command = "lame -V2 in.wav o.mp3", .sweep = "-r 8000 -c 1"},
                                {.command = "lame --freeformat -b 400 in.wav o.mp3", .ffmpeg_differs = true},
                                {.command = "ff -i in.wav o.mp3", .sweep = "-r 44100"},
                                {0}});
}

TEST(mpeg_audio_without_an_info_header_plays_whole)
{
    check_recipes((const struct recipe[]){
        {.command = "lame -t in.wav o.mp3", NO_INFO},
        {.command = "lame -t -V2 in.wav o.mp3", NO_INFO},
        {.command = "lame -t in.wav o.mp3", .sweep = "-c 1", NO_INFO},
        {.command = "lame -t -b 32 in.wav o.mp3", .sweep = "-r 11025 -c 1", NO_INFO},
        {.command = "lame -t --freeformat -b 150 in.wav o.mp3", NO_INFO, .ffmpeg_differs = true},
        {.command = "lame in.wav - | cat >o.mp3", NO_INFO},
        {.command = "sox in.wav o.mp3", NO_INFO},
        {.command = "twolame in.wav o.mp2", .late = 481, .spare = 1152},
        {.command = "twolame in.wav o.mp2", .sweep = "-r 24000 -c 1", .late = 481, .spare = 1152},
        {.command = "ff -i in.wav -f mp3 - | cat >o.mp3", NO_INFO},
        {.command = "ff -i in.wav -c:a libmp3lame o.wav", NO_INFO},
        {.command = "ff -i in.wav -c:a libmp3lame -f wav - | cat >o.wav", NO_INFO},
        {.command = "ff -i in.wav -c:a mp2 o.wav", .late = 481, .spare = 1152},
        {0}});
}

TEST(joined_mp3_files_play_one_after_the_other)
{
    check_recipes((const struct recipe[]){
        {.command = "lame a.wav a.mp3; lame b.wav b.mp3; cat a.mp3 b.mp3 >o.mp3", .gap = 2688, .spare = 1152},
        {.command = "lame -t a.wav a.mp3; lame -V2 -t b.wav b.mp3; cat a.mp3 b.mp3 >o.mp3",
         .gap = 1536,
         NO_INFO},
        /* After a tag, the second Info header is recognised and adds no silence. ffmpeg drops a frame of
         * sound after an ID3v1 tag. */
        {.command = "lame --tt A --add-id3v2 a.wav a.mp3; lame --tt B --add-id3v2 b.wav b.mp3; cat a.mp3 "
                    "b.mp3 >o.mp3",
         .gap = 2688 - 1152,
         .spare = 1152,
         .ffmpeg_differs = true},
        {.command = "ff -i a.wav a.mp3; ff -i b.wav b.mp3; cat a.mp3 b.mp3 >o.mp3",
         .gap = 2688 - 1152,
         .spare = 1152},
        {.command = "lame a.wav a.mp3; lame b.wav b.mp3; (cat a.mp3; ape; id3v1; id3v2; cat b.mp3) >o.mp3",
         .gap = 2688 - 1152,
         .spare = 1152,
         .ffmpeg_differs = true},
        {0}});
}

TEST(junk_around_an_mp3_changes_nothing)
{
    make_sweep("");
    shell("lame -V2 in.wav info.mp3; lame -t in.wav bare.mp3");
    const char *junk[] = {"junk 1",
                          "junk 417",
                          "junk 5000",
                          "junk 300000",
                          "head -c 70000 /dev/zero",
                          "printf 'HTTP/1.0 200 OK\\r\\n\\r\\n'",
                          "printf '\\377\\330\\377\\340'; junk 20000",
                          "id3v2; junk 999",
                          "head -c 700 bare.mp3 | tail -c 600"};
    for (size_t i = 0; i < sizeof junk / sizeof *junk; i++) {
        for (int bare = 0; bare < 2; bare++) {
            const char *clean = bare ? "bare.mp3" : "info.mp3";
            check_same(clean, formatted("(%s; cat %s) >dirty", junk[i], clean));
            check_same(clean, formatted("(cat %s; %s) >dirty", clean, junk[i]));
        }
    }
}

TEST(mp3_as_short_as_a_click_plays)
{
    shell("sox -n -r 48000 click.wav synth 100s sine 2000; lame click.wav info.mp3; lame -t click.wav "
          "bare.mp3");
    assert_int_equal(decode("info.mp3").format.frames, 100);
    assert_int_equal(decode("bare.mp3").format.frames, 2304);
}

TEST(raw_pcm_and_noise_are_not_taken_for_mp3)
{
    const char *sounds[] = {"sine 440 gain -6",   "sine 100 gain -60",   "sine 1000 gain -35", "whitenoise",
                            "pinknoise gain -50", "brownnoise gain -70", "square 50 gain -85"};
    for (size_t i = 0; i < sizeof sounds / sizeof *sounds; i++) {
        shell(formatted("sox -R -n -r 48000 -b 16 -t raw pcm synth 5 %s", sounds[i]));
        assert_contains(decode("pcm").refusal, "not a sound file");
    }
}

RUN_TESTS(SANDBOXED(mp3_with_an_info_header_has_its_exact_length),
          SANDBOXED(mpeg_audio_without_an_info_header_plays_whole),
          SANDBOXED(joined_mp3_files_play_one_after_the_other), SANDBOXED(junk_around_an_mp3_changes_nothing),
          SANDBOXED(mp3_as_short_as_a_click_plays), SANDBOXED(raw_pcm_and_noise_are_not_taken_for_mp3))
