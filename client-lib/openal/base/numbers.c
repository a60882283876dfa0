#include "client-lib/openal/base/numbers.h"

#include <stdint.h>
#include <sys/param.h>

#define PLACE(T, i) (numbers->count == 3 ? (T *)numbers->at[i] : (T *)numbers->at[0] + (i))

void numbers_read(const struct numbers *numbers, int count, double *values)
{
    for (int i = 0; i < count; i++) {
        if (numbers->type == NUMBER_ALfloat)
            values[i] = (double)*PLACE(ALfloat, i);
        else if (numbers->type == NUMBER_ALint)
            values[i] = *PLACE(ALint, i);
        else if (numbers->type == NUMBER_ALdouble)
            values[i] = *PLACE(ALdouble, i);
        else
            values[i] = (double)*PLACE(ALint64SOFT, i);
    }
}

void numbers_write(const struct numbers *numbers, int count, const double *values)
{
    for (int i = 0; i < count; i++) {
        if (numbers->type == NUMBER_ALfloat)
            *PLACE(ALfloat, i) = (ALfloat)values[i];
        else if (numbers->type == NUMBER_ALint)
            *PLACE(ALint, i) = (ALint)MAX(MIN(values[i], INT32_MAX), INT32_MIN);
        else if (numbers->type == NUMBER_ALdouble)
            *PLACE(ALdouble, i) = values[i];
        else
            *PLACE(ALint64SOFT, i) = (ALint64SOFT)MAX(MIN(values[i], 9.2e18), -9.2e18);
    }
}
