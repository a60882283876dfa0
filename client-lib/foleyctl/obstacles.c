#include "client-lib/foleyctl/obstacles.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

struct program_file {
    char path[PATH_MAX]; /* with no symbolic link in it */
    struct stat status;
    const ElfW(Ehdr) * elf; /* the whole file, or NULL if it is not ELF or cannot be read */
};

/* The linker puts this name on foleyctl's own header. */
extern const ElfW(Ehdr) __ehdr_start;

static bool is_executable(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return false;
    errno = EACCES;
    return S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

bool obstacle_find_program(const char *command, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s", command);
    if (strchr(command, '/'))
        return is_executable(path);
    const char *folder = getenv("PATH");
    int error = ENOENT;
    for (folder = folder ? folder : "/bin:/usr/bin"; *command; folder++) {
        int length = (int)strcspn(folder, ":");
        snprintf(path, PATH_MAX, "%.*s%s/%s", length, folder, length ? "" : ".", command);
        if (is_executable(path))
            return true;
        error = errno == EACCES ? EACCES : error;
        if (!*(folder += length))
            break;
    }
    errno = error;
    return false;
}

static bool mentions(const struct program_file *file, const char *text)
{
    return file->elf && memmem(file->elf, (size_t)file->status.st_size, text, strlen(text));
}

static bool is_32_bit(const struct program_file *file)
{
    return file->elf && file->elf->e_ident[EI_CLASS] == ELFCLASS32 &&
           __ehdr_start.e_ident[EI_CLASS] == ELFCLASS64;
}

static bool is_foreign(const struct program_file *file)
{
    return file->elf && (file->elf->e_machine != __ehdr_start.e_machine ||
                         file->elf->e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS]);
}

/* Flatpak exports a script for each application. A snap's command is a link to "snap". */
static bool starts_container(const struct program_file *file)
{
    static const char *const launchers[] = {"flatpak", "snap", "docker", "podman"};
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++)
        if (strcmp(basename(file->path), launchers[i]) == 0)
            return true;
    return strstr(file->path, "/flatpak/app/") || strstr(file->path, "/flatpak/exports/");
}

static bool gains_privilege(const struct program_file *file)
{
    const struct stat *status = &file->status;
    return (status->st_mode & S_ISUID && status->st_uid != getuid()) ||
           (status->st_mode & S_ISGID && status->st_gid != getgid()) ||
           (getuid() != 0 && getxattr(file->path, "security.capability", NULL, 0) > 0);
}

static bool is_static(const struct program_file *file)
{
    size_t size = (size_t)file->status.st_size;
    for (size_t i = 0; file->elf && i < file->elf->e_phnum; i++) {
        ElfW(Phdr) segment;
        size_t offset = file->elf->e_phoff + i * sizeof segment;
        if (offset > size - sizeof segment)
            return false;
        memcpy(&segment, (const char *)file->elf + offset, sizeof segment);
        if (segment.p_type == PT_INTERP)
            return false;
    }
    return file->elf;
}

/* ALSA reads this variable. A copy that is linked statically cannot load the plugin, and would then play
 * nothing. */
static bool is_static_with_alsa_inside(const struct program_file *file)
{
    return is_static(file) && mentions(file, "ALSA_CONFIG_PATH");
}

/* A library's name is in the file whether the program links to it or opens it later. */
static bool can_use_alsa(const struct program_file *file)
{
    return mentions(file, "libasound.so") || mentions(file, "libSDL") || mentions(file, "libao.so");
}

/* Every version of OpenAL Soft reads this variable. */
static bool has_openal_inside_and_no_alsa(const struct program_file *file)
{
    return mentions(file, "ALSOFT_LOGLEVEL") && !mentions(file, "libasound.so") && !mentions(file, "libSDL");
}

static bool uses_only_a_sound_server(const struct program_file *file)
{
    return (mentions(file, "libpulse.so") || mentions(file, "libpulse-simple.so") ||
            mentions(file, "libpipewire-0.3.so") || mentions(file, "libjack.so")) &&
           !can_use_alsa(file) && !mentions(file, "libopenal.so");
}

static const struct {
    bool (*applies)(const struct program_file *file);
    struct obstacle obstacle;
} checks[] = {
    {is_32_bit, {"is a 32-bit program, so its sound does not go through Foley", true}},
    {is_foreign, {"is built for another processor, so its sound does not go through Foley", true}},
    {starts_container,
     {"starts a container, which cannot see Foley's libraries, so its sound does not go through Foley",
      true}},
    {gains_privilege,
     {"is set-uid, set-gid or has capabilities, so the loader will not give it Foley's OpenAL; only its ALSA "
      "sound "
      "can go through Foley",
      false}},
    {is_static_with_alsa_inside,
     {"has ALSA linked in statically, so its sound does not go through Foley", true}},
    {is_static, {"is linked statically, so only the programs that it starts can play through Foley", false}},
    {has_openal_inside_and_no_alsa,
     {"has OpenAL linked in statically and cannot use ALSA, so its sound does not go through Foley", false}},
    {uses_only_a_sound_server,
     {"seems to use PulseAudio, PipeWire or JACK alone; only sound for OpenAL or ALSA goes through Foley",
      false}},
};

const struct obstacle *obstacle_find(const char *path)
{
    struct program_file file = {.elf = NULL};
    if (!realpath(path, file.path) || stat(path, &file.status) != 0)
        return NULL;
    size_t size = (size_t)file.status.st_size;
    int fd = size >= sizeof *file.elf ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    void *bytes = fd < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (fd >= 0)
        close(fd);
    if (bytes != MAP_FAILED && memcmp(bytes, ELFMAG, SELFMAG) == 0)
        file.elf = bytes;
    const struct obstacle *found = NULL;
    for (size_t i = 0; !found && i < sizeof checks / sizeof *checks; i++)
        if (checks[i].applies(&file))
            found = &checks[i].obstacle;
    if (bytes != MAP_FAILED)
        munmap(bytes, size);
    return found;
}
