#include "protocol/rules/volume.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *volume_parse_number(const char *text, double *number)
{
    text += strspn(text, " \t");
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return NULL;
    char *end;
    *number = strtod_l(text, &end, plain);
    freelocale(plain);
    /* strtod also accepts hexadecimal, "inf" and "nan", which are not volumes. */
    bool decimal = end > text && end <= text + strspn(text, "+-.0123456789eE");
    return decimal && isfinite(*number) ? end + strspn(end, " \t") : NULL;
}

static bool is_unit(const char *text, const char *unit)
{
    size_t length = strlen(unit);
    return strncasecmp(text, unit, length) == 0 && !text[length + strspn(text + length, " \t")];
}

bool volume_parse(const char *text, float *gain, struct fault *fault)
{
    double value;
    const char *unit = volume_parse_number(text, &value);
    if (unit && is_unit(unit, "%"))
        value /= 100;
    else if (unit && is_unit(unit, "dB"))
        value = pow(10, value / 20);
    else if (!unit || *unit)
        return fault_set(
            fault, FAULT_INVALID,
            "\"%.80s\" is not a volume; write a gain (0.5), a percentage (50%%) or decibels (-6dB)", text);
    if (value < 0)
        return fault_set(fault, FAULT_INVALID,
                         "\"%.80s\" is below silence; for decibels, write the unit: -6dB", text);
    if (value > MAX_VOLUME_GAIN)
        return fault_set(fault, FAULT_INVALID,
                         "\"%.80s\" is too loud; the most is a gain of 10, which is 1000%% or 20dB%s", text,
                         *unit ? "" : " (for a percentage, write the % sign)");
    *gain = (float)fabs(value);
    return true;
}

bool volume_parse_step(const char *text, struct volume_step *step)
{
    double size;
    const char *unit = volume_parse_number(text, &size);
    if (!unit || !*unit || size < 0)
        return false;
    size_t length = strlen(unit) - 1;
    if (unit[length] != '+' && unit[length] != '-')
        return false;
    size = unit[length] == '-' ? -size : size;
    if (length == 2 && strncasecmp(unit, "dB", 2) == 0)
        *step = (struct volume_step){.decibels = size};
    else if (length == 0 || (length == 1 && *unit == '%'))
        *step = (struct volume_step){.gain = length ? size / 100 : size};
    else
        return false;
    return true;
}

float volume_after_step(float gain, struct volume_step step)
{
    const double faintest = 0.001, rounding = 1e-5;
    double from = step.decibels > 0 ? fmax((double)gain, faintest) : (double)gain;
    double to = from * pow(10, step.decibels / 20) + step.gain;
    /* Without this rounding, the errors of floats would add up, and repeated steps would miss round values
     * such as 50%. */
    if (step.gain != 0 || fabs(to - 1) < rounding)
        to = round(to / rounding) * rounding;
    return to <= 0 ? 0 : (float)fmin(to, fmax((double)gain, 1));
}
