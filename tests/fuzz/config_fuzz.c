/* Reads any bytes as foley.conf. Each error must be safe to print, and options that pass must be usable. */
#include "daemon/config/option_parser.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = memfd_create("foley.conf", MFD_CLOEXEC);
    if (write(fd, data, size) != (ssize_t)size)
        abort();
    char program[] = "foleyd", flag[64];
    snprintf(flag, sizeof flag, "--config=/proc/self/fd/%d", fd);
    static struct options options;
    struct config_errors errors = {0};
    options_init(&options);
    options_parse(&options, 2, (char *[]){program, flag, NULL}, &errors);
    close(fd);
    bool is_usable = options.rate >= MIN_RATE && options.rate <= MAX_RATE && options.voices > 0 &&
                     options.block_frames > 0 && options.volume >= 0 && options.volume <= 10 &&
                     options.duck_count <= MAX_CLIENT_DUCKS;
    if (errors.count ? strpbrk(errors.first.message, "\033\n") != NULL : !is_usable)
        abort();
    return 0;
}
