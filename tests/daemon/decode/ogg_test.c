/* Ogg files with several streams, side by side (multiplexed) or end to end (chained). */
#include "tests/support/decoding.h"

#include <endian.h>
#include <ogg/ogg.h>

#define VIDEO "ff -f lavfi -i testsrc=d=3:s=64x64 -i in.wav -c:v libtheora "
#define SPLIT(at) "sox in.wav x.wav trim 0 " at "; sox in.wav y.wav trim " at "; "
/* ffmpeg 5.1 keeps the padding between links, and cannot change codec. */
#define CHAINED .ffmpeg_differs = true

TEST(sound_plays_from_among_other_streams)
{
    check_recipes((const struct recipe[]){
        {.command = "oggenc --skeleton in.wav -o o.ogg"},
        {.command = VIDEO "-c:a libvorbis o.ogv"},
        {.command = VIDEO "-c:a libopus o.ogv"},
        {.command = VIDEO "-c:a flac o.ogv"},
        {.command = VIDEO "-vf trim=end_frame=1 -c:a libvorbis o.ogg"},
        {.command = "ff -i in.wav -i b.wav -map 0 -map 1 -c:a libvorbis o.ogg"},
        {.command = "ff -i in.wav -i b.wav -map 0 -map 1 -c:a:0 libopus -c:a:1 libvorbis o.ogg"},
        {0}});
}

TEST(every_link_of_a_chain_plays_with_no_gap)
{
    check_recipes((const struct recipe[]){
        {.command = SPLIT("0.2") "oggenc x.wav y.wav; cat x.ogg y.ogg >o.ogg", CHAINED},
        {.command = SPLIT("1.99") "oggenc x.wav y.wav; cat x.ogg y.ogg >o.ogg", CHAINED},
        {.command = SPLIT("0.2") "opusenc x.wav x.opus; opusenc y.wav y.opus; cat x.opus y.opus >o.opus",
         CHAINED},
        {.command = "(oggenc -s 7 a.wav -o -; oggenc -s 7 b.wav -o -) >o.ogg", CHAINED},
        {.command = "(oggenc -k a.wav -o -; oggenc -k b.wav -o -) >o.ogg", CHAINED},
        {.command = "(opusenc --serial 7 a.wav -; id3v1; opusenc --serial 7 b.wav -) | cat >o.opus", CHAINED},
        {.command = "(oggenc a.wav -o -; opusenc b.wav -) | cat >o.ogg", CHAINED},
        {.command = "flac -f --ogg a.wav b.wav; cat a.oga b.oga >o.oga", CHAINED},
        {.command = "sox in.wav none.wav trim 0 0; oggenc none.wav a.wav b.wav; cat none.ogg a.ogg none.ogg "
                    "b.ogg >o.ogg",
         CHAINED},
        {0}});
}

/* Copies whole.ogg to early.ogg, with each timestamp lowered by some frames. */
static void lower_timestamps(int64_t frames)
{
    enum { MAX_BYTES = 1 << 20, POSITION_AT = 6 };
    FILE *from = fopen(sandbox_path("whole.ogg"), "re"), *to = fopen(sandbox_path("early.ogg"), "we");
    ogg_sync_state sync;
    ogg_sync_init(&sync);
    ogg_sync_wrote(&sync, (long)fread(ogg_sync_buffer(&sync, MAX_BYTES), 1, MAX_BYTES, from));
    for (ogg_page page; ogg_sync_pageout(&sync, &page) == 1;) {
        uint64_t position = htole64((uint64_t)(ogg_page_granulepos(&page) - frames));
        if (ogg_page_granulepos(&page) > 0)
            memcpy(page.header + POSITION_AT, &position, sizeof position);
        ogg_page_checksum_set(&page);
        fwrite(page.header, 1, (size_t)page.header_len, to);
        fwrite(page.body, 1, (size_t)page.body_len, to);
    }
    ogg_sync_clear(&sync);
    fclose(from);
    fclose(to);
}

TEST(sound_with_negative_times_plays_whole)
{
    /* When ffmpeg cuts without encoding, it keeps the whole page that the cut falls in. */
    check_recipes(
        (const struct recipe[]){{.command = "ff -i in.wav i.ogg; ff -ss 0.3 -i i.ogg -c copy o.ogg"},
                                {.command = "ff -i in.wav i.opus; ff -ss 0.3 -i i.opus -c copy o.opus"},
                                {0}});
    const char *commands[] = {"oggenc in.wav -o whole.ogg", "opusenc in.wav whole.ogg"};
    const int early_frames[] = {5000, 48000, 70000};
    make_sweep("");
    for (int i = 0; i < 6; i++) {
        shell(commands[i / 3]);
        lower_timestamps(early_frames[i % 3]);
        check_same("whole.ogg", "cp early.ogg dirty");
    }
}

TEST(link_that_was_cut_short_does_not_hide_the_next)
{
    make_sweep("");
    shell("flac --ogg in.wav b.wav; (head -c 30000 in.oga; cat b.oga) >cut.oga");
    struct decoded cut = decode("cut.oga"), last = decode("b.wav");
    assert_contains(cut.warning, "truncated");
    assert_between(cut.format.frames, 48001, 3 * 48000 - 1);
    assert_memory_equal(cut.samples + 2 * (cut.format.frames - 48000), last.samples,
                        2 * 48000 * sizeof(float));
}

TEST(ogg_without_a_playable_stream_is_named)
{
    const char *cases[][2] = {{"ff -i in.wav -c:a libspeex o.ogg", "Speex"},
                              {VIDEO "-an o.ogg", "video with no sound"},
                              {"oggenc in.wav; head -c 40 in.ogg >o.ogg", "truncated"},
                              {"oggenc in.wav; head -c 400 in.ogg >o.ogg", "truncated"}};
    make_sweep("");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (lacks_ffmpeg(cases[i][0]))
            continue;
        shell(cases[i][0]);
        assert_contains(decode("o.ogg").refusal, cases[i][1]);
    }
}

RUN_TESTS(SANDBOXED(sound_plays_from_among_other_streams), SANDBOXED(every_link_of_a_chain_plays_with_no_gap),
          SANDBOXED(sound_with_negative_times_plays_whole),
          SANDBOXED(link_that_was_cut_short_does_not_hide_the_next),
          SANDBOXED(ogg_without_a_playable_stream_is_named))
