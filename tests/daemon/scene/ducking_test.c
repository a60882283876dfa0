/* Ducking, which lowers one channel or client while another one sounds. */
#include "tests/support/rig.h"

TEST(speech_lowers_music_with_attack_and_release)
{
    foley *game = rig_start("");
    foley_duck(game, 1, 2, 0.2f, 0.2f, 0.4f);
    foley_loop(game, WITH(sound_of(tone(game, 500, 1, 0.5)), s.channel = 1));
    rig_render(48 * BLOCK_S);
    foley_play(game, WITH(sound_of(tone(game, 3000, 0.5, 0.1)), s.channel = 2));
    struct samples output = rig_render(1.2);
    const double times[] = {0.1, 0.4, 0.7, 1.1}, gains[] = {0.6, 0.2, 0.6, 1};
    for (int i = 0; i < 4; i++)
        assert_near(samples_level(samples_part(output, times[i] - 0.01, times[i] + 0.01), LEFT, 500) /
                        (0.5 * CENTRED),
                    gains[i], 0.03);
}

TEST(chat_tool_ducks_the_game_only_while_it_has_a_signal)
{
    foley *game = rig_start("--duck client=game,by=chat,gain=0.25,attack=0.01,release=0.01"),
          *chat = rig_game("chat");
    foley_loop(game, PLAIN(tone(game, 500, 1, 0.4)));
    foley_voice speech = foley_stream_pcm(chat, NULL, RATE, 1, 2);
    float *samples = keep(calloc(RATE, sizeof(float)));
    foley_stream_push(chat, speech, samples, RATE / 4, FOLEY_F32);
    assert_near(settled_level(500), 0.4, 0.002);
    foley_stream_push(chat, speech, ruler_samples(0.25), RATE / 4, FOLEY_F32);
    foley_stream_push(chat, speech, samples, RATE, FOLEY_F32);
    assert_near(settled_level(500), 0.1, 0.002);
    rig_render(1.2);
    assert_near(settled_level(500), 0.4, 0.002);
}

RUN_TESTS(RIGGED(speech_lowers_music_with_attack_and_release),
          RIGGED(chat_tool_ducks_the_game_only_while_it_has_a_signal))
