#include "tests/support/tone_file.h"

#include "tests/support/soundfile.h"

const char *save_tone(const char *name, double hz, double seconds)
{
    soundfile_save(&(struct soundfile){SOUNDFILE_VORBIS, .frames = llround(seconds * RATE), .hz = hz},
                   sandbox_path(name));
    return sandbox_path(name);
}

void load_and_play(const char *path)
{
    for (int game = 0; game < rig.game_count; game++) {
        foley_clip clip = {0};
        for (int i = 0; i < 30; i++)
            clip = foley_load_file(rig.games[game], path);
        foley_play(rig.games[game], WITH(sound_of(clip), s.gain = 0.25f));
        foley_update(rig.games[game]);
    }
    assert_int_equal(foley_wait_loaded(rig.games[0], TIMEOUT_S), FOLEY_OK);
    assert_between(samples_level(rig_render(0.1), LEFT, 500) / rig.game_count, 0.08, 0.1);
    assert_null(strstr(rig_log(), "connection of game"));
}
