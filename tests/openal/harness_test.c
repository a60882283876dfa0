/* The other tests here mean something only if the two sides are really apart, and keep the same time. */
#include "tests/openal/harness.h"

#include <dlfcn.h>

static const char *file_of(const void *function, const char *name)
{
    Dl_info place;
    if (!function || !dladdr(function, &place))
        fail_msg("%s is missing", name);
    return place.dli_fname;
}

TEST(each_table_holds_only_its_own_librarys_functions)
{
    struct openal *ours = openal_open(DROP_IN, (struct openal_setup){0}), *real = openal_load(REAL);
#define CHECK(name)                                              \
    assert_contains(file_of(real->name, #name), "libopenal.so"); \
    assert_contains(file_of(ours->name, #name), "drop-in.so");   \
    assert_ptr_equal(ours->alcGetProcAddress(ours->device, #name), ours->name);
    OPENAL_FUNCTIONS(CHECK)
}

/* The loader would bind such a reference to the first libopenal in the process. */
TEST(drop_in_never_reaches_its_own_functions_through_the_loader)
{
    struct outcome relocations = process_run("readelf --relocs --wide " DROP_IN_PATH);
    assert_contains(relocations.text, " malloc");
    assert_string_equal(process_run("readelf --relocs --wide " DROP_IN_PATH " | grep -E ' alc?[A-Z]'").text,
                        "");
}

TEST(a_sound_starts_and_ends_on_the_same_frames_on_both_sides)
{
    struct samples heard[SIDES];
    for (enum openal_side side = REAL; side < SIDES; side++) {
        struct openal *al = openal_open(side, (struct openal_setup){0});
        openal_advance(al, 100);
        al->alSourcePlay(openal_source(al, openal_tone(al, 1000, 0.05, 0.5)));
        heard[side] = openal_render(al, 0.1);
    }
    assert_near(samples_onset(heard[REAL], 0.01), BLOCK - 100 + 1, 1);
    assert_near(samples_onset(heard[DROP_IN], 0.01), samples_onset(heard[REAL], 0.01), 1);
    /* OpenAL Soft 1.25 holds the last sample until the block ends, so this looks for the last loud one. */
    assert_near(samples_last(heard[DROP_IN], 0.2), samples_last(heard[REAL], 0.2), 1);
}

RUN_TESTS(WITH_OPENAL(each_table_holds_only_its_own_librarys_functions),
          WITH_OPENAL(drop_in_never_reaches_its_own_functions_through_the_loader),
          WITH_OPENAL(a_sound_starts_and_ends_on_the_same_frames_on_both_sides))
