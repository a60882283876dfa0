/* Reads any bytes as the state file. Whatever is understood must survive being saved and read again. */
#include "daemon/config/state.h"

#include <stdlib.h>
#include <string.h>

/* Returns the text that would be saved, or NULL for a state of a later version. */
static char *read_and_save(const void *bytes, size_t size, struct config_errors *errors)
{
    static struct state state;
    memset(&state, 0, sizeof state);
    struct fault fault;
    FILE *file = fmemopen((void *)bytes, size, "r");
    bool is_read = state_read(&state, file, "state", errors, &fault);
    fclose(file);
    return is_read ? state_text(&state) : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *saved = size ? read_and_save(data, size, &(struct config_errors){0}) : NULL;
    if (!saved)
        return 0;
    struct config_errors errors = {0};
    char *saved_again = read_and_save(saved, strlen(saved), &errors);
    if (errors.count || !saved_again || strcmp(saved, saved_again) != 0)
        abort();
    free(saved);
    free(saved_again);
    return 0;
}
