#include "tests/support/bystander.h"

struct session offender;

foley *start_bystander(const char *flags)
{
    foley *game = rig_start(flags);
    foley_loop(game, PLAIN(tone(game, 1000, 1, 0.3)));
    rig_render(0.02);
    assert_true(session_open(&offender, NULL, "offender"));
    offender.timeout_s = TIMEOUT_S;
    return game;
}

void check_bystander(void)
{
    assert_near(samples_level(rig_render(0.02), LEFT, 1000), 0.3 * CENTRED, 0.003);
}

void close_offender(void)
{
    check_bystander();
    session_close(&offender);
    check_bystander();
}
