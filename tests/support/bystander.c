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

void check_work(double budgets)
{
    json_t *status = rig_call("status", "{}");
    assert_between(number_at(status, "mixer.work_high_water") / number_at(status, "mixer.work_budget"), 1e-9,
                   budgets);
}

void check_bystander(void)
{
    assert_near(samples_level(rig_render(0.02), LEFT, 1000), 0.3 * CENTRED, 0.003);
    check_work(2);
}

void close_offender(void)
{
    check_bystander();
    session_close(&offender);
    check_bystander();
}
