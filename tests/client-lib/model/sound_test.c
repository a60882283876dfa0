/* foley_sound and the table of voice properties must agree. */
#include "foley.h"
#include "protocol/wire/properties.h"
#include "tests/support/process.h"

static bool same_number(double a, double b)
{
    return a == b;
}

static bool same_vector(foley_vec3 a, struct vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

#define COMPARE(prefix, name, ...)                                                                     \
    if (!_Generic(sound.name, foley_vec3 : same_vector, default : same_number)(sound.name, args.name)) \
        fail_msg("FOLEY_SOUND_INIT and SOUND_FIELDS give `%s` different defaults", #name);

TEST(sound_init_has_the_default_of_each_row)
{
    foley_sound sound = FOLEY_SOUND_INIT;
    struct voice_args args;
    table_init(&voice_table, &args);
    SOUND_FIELDS(COMPARE, VOICE)
}

RUN_TESTS(SANDBOXED(sound_init_has_the_default_of_each_row))
