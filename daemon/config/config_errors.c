#include "daemon/config/config_errors.h"

#include "daemon/base/log.h"

void mistakes_add(struct mistakes *mistakes, const struct fault *fault)
{
    if (!mistakes->count++)
        mistakes->first = *fault;
    if (mistakes->log_prefix)
        log_line("%s%s", mistakes->log_prefix, fault->message);
}
