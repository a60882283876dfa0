#include "client-lib/foleyctl/sound_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static sf_count_t get_length(void *user)
{
    struct stat status;
    return fstat(((struct sound_file *)user)->fd, &status) == 0 ? status.st_size : -1;
}

static sf_count_t seek(sf_count_t offset, int whence, void *user)
{
    return lseek(((struct sound_file *)user)->fd, offset, whence);
}

static sf_count_t tell(void *user)
{
    return seek(0, SEEK_CUR, user);
}

static sf_count_t write_all(const void *bytes, sf_count_t size, void *user)
{
    struct sound_file *file = user;
    sf_count_t done = 0;
    while (done < size) {
        ssize_t written = write(file->fd, (const char *)bytes + done, (size_t)(size - done));
        if (written < 0 && errno != EINTR) {
            file->error = file->error ? file->error : errno;
            break;
        }
        done += written > 0 ? written : 0;
    }
    return done;
}

static bool fail(const struct sound_file *file, const char *library_cause, struct fault *fault)
{
    return fault_set(fault, FAULT_SYSTEM, "%s: %s%s", file->path,
                     file->error ? strerror(file->error) : library_cause,
                     file->error == ENOSPC ? "; the disk is full" : "");
}

bool sound_file_open(struct sound_file *file, const char *path, SF_INFO *info, struct fault *fault)
{
    SF_VIRTUAL_IO calls = {.get_filelen = get_length, .seek = seek, .write = write_all, .tell = tell};
    *file =
        (struct sound_file){.path = path, .fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)};
    if (file->fd < 0) {
        file->error = errno;
        return fail(file, "", fault);
    }
    if ((file->sound = sf_open_virtual(&calls, SFM_WRITE, info, file)))
        return true;
    close(file->fd);
    return fail(file, sf_strerror(NULL), fault);
}

bool sound_file_write(struct sound_file *file, const float *samples, sf_count_t frames)
{
    if (sf_writef_float(file->sound, samples, frames) != frames && !file->error)
        file->error = EIO;
    return !file->error;
}

bool sound_file_close(struct sound_file *file, struct fault *fault)
{
    int library_error = sf_close(file->sound);
    if (close(file->fd) != 0 && !file->error)
        file->error = errno;
    return (!library_error && !file->error) || fail(file, sf_error_number(library_error), fault);
}
