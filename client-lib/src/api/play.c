/* The public functions that play clips: one-shots, loops, and the set of loops. */
#include "client-lib/src/api/call.h"
#include "client-lib/src/model/loops.h"
#include "client-lib/src/model/sound.h"
#include "client-lib/src/model/voices.h"

static foley_voice play(foley *audio, enum voice_kind kind, const foley_sound *theirs,
                        const foley_vec3 *position)
{
    foley_sound sound = FOLEY_SOUND_INIT;
    struct model *model = sized_read(&sound, sizeof sound, theirs, "sound") ? call_enter(audio) : NULL;
    if (!model)
        return (foley_voice){0};
    if (position) {
        sound.position = *position;
        sound.positioned = true;
    }
    /* A foley_sound repeats once by default, which for a loop means without end. */
    if (kind == KIND_LOOP && sound.repeat == 1)
        sound.repeat = 0;
    struct voice_args args;
    foley_voice voice = {sound_read(&model->voices, &sound, &args) ? voice_play(&model->voices, kind, &args)
                                                                   : 0};
    call_leave_changed(audio, true);
    return voice;
}

foley_voice foley_play(foley *audio, const foley_sound *sound)
{
    return play(audio, KIND_ONE_SHOT, sound, NULL);
}

foley_voice foley_play_at(foley *audio, const foley_sound *sound, foley_vec3 position)
{
    return play(audio, KIND_ONE_SHOT, sound, &position);
}

foley_voice foley_loop(foley *audio, const foley_sound *sound)
{
    return play(audio, KIND_LOOP, sound, NULL);
}

static bool check_emitters(const struct emitters *emitters)
{
    if (emitters->count && !emitters->bytes)
        return FAIL(INVALID, "emitters: it is NULL");
    if (emitters->stride < sizeof(foley_emitter) || emitters->stride % _Alignof(foley_emitter))
        return FAIL(INVALID, "stride: %zu bytes cannot hold an aligned foley_emitter", emitters->stride);
    return true;
}

foley_result foley_set_loops_strided(foley *audio, const foley_emitter *emitters, size_t count, size_t stride)
{
    struct emitters set = {(const char *)emitters, count, stride};
    struct model *model = check_emitters(&set) ? call_enter(audio) : NULL;
    return model ? call_leave_changed(audio, loops_replace(model->loops, &set)) : foley_last_result();
}

foley_result foley_set_loops(foley *audio, const foley_emitter *emitters, size_t count)
{
    return foley_set_loops_strided(audio, emitters, count, sizeof *emitters);
}

foley_voice foley_loop_voice(foley *audio, uint64_t key)
{
    const struct model *model = call_enter(audio);
    if (!model)
        return (foley_voice){0};
    foley_voice voice = {loops_find_voice(model->loops, key)};
    call_leave(audio, true);
    return voice;
}
