/* The few functions of libm that libfoley calls. They are linked into libfoley.so and libfoley.a as hidden
 * names, so that a game needs no -lm. Every result is exact, and so is the same as libm's, which the daemon
 * uses. modf, frexp and ldexp are in the C library itself.
 *
 * When the link of libfoley.so reports an undefined function of libm, it belongs here. */
#include <math.h>

double floor(double value)
{
    double whole;
    return modf(value, &whole) < 0 ? whole - 1 : whole;
}

double ceil(double value)
{
    return -floor(-value);
}

long long llround(double value)
{
    double whole, fraction = modf(value, &whole);
    return (long long)whole + (fraction >= 0.5) - (fraction <= -0.5);
}

/* Long division in binary: each subtraction is of numbers within a factor of two, so it is exact. */
double fmod(double value, double divisor)
{
    if (!isfinite(value) || isnan(divisor) || divisor == 0)
        return NAN;
    double rest = fabs(value), step = fabs(divisor);
    while (rest >= step) {
        int rest_exponent, step_exponent;
        frexp(rest, &rest_exponent);
        frexp(step, &step_exponent);
        double multiple = ldexp(step, rest_exponent - step_exponent);
        rest -= multiple > rest ? multiple / 2 : multiple;
    }
    return copysign(rest, value);
}

double fmin(double a, double b)
{
    return a < b || isnan(b) ? a : b;
}

double fmax(double a, double b)
{
    return a > b || isnan(b) ? a : b;
}

float fminf(float a, float b)
{
    return a < b || isnan(b) ? a : b;
}

float fmaxf(float a, float b)
{
    return a > b || isnan(b) ? a : b;
}
