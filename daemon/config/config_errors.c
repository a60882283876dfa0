#include "daemon/config/config_errors.h"

#include "daemon/base/log.h"

void config_errors_add(struct config_errors *errors, const struct fault *fault)
{
    if (!errors->count++)
        errors->first = *fault;
    if (errors->log_prefix)
        log_line("%s%s", errors->log_prefix, fault->message);
}
