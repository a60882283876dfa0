/* The rounding functions that let the library do without libm. */
#include "protocol/base/rounding.h"
#include "tests/support/process.h"

#include <math.h>

TEST(rounding_gives_the_results_of_libm)
{
    const double sizes[] = {0,    1e-9,    0.49999999999999994, 0.5, 1, 1.5, 2.5,
                            M_PI, 47999.5, 0x1p52 - 0.5,        1e18};
    for (size_t i = 0; i < 2 * sizeof sizes / sizeof *sizes; i++) {
        double value = i % 2 ? -sizes[i / 2] : sizes[i / 2];
        assert_int_equal(round_up(value), (int64_t)ceil(value));
        assert_int_equal(round_nearest(value), llround(value));
    }
}

RUN_TESTS(SANDBOXED(rounding_gives_the_results_of_libm))
