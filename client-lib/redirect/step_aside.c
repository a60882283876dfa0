/* The auditor for 32-bit x86 programs, which cannot load Foley's 64-bit libraries. Without one of its own
 * kind, the loader would print an error in each such process. This one gives the program the user's own sound
 * settings back, so that it is not silent, and tells the user why it does not play through Foley. */
#include "client-lib/redirect/audit.h"
#include "protocol/base/saved_environment.h"

enum { I386_WRITE = 4, STANDARD_ERROR = 2 };

/* NULL once the user has been told. */
static const char *program;

/* Returns whether two texts of the form NAME=VALUE have the same name. */
static bool has_same_name(const char *entry, const char *other)
{
    for (; *entry && *entry == *other; entry++, other++)
        if (*entry == '=')
            return true;
    return false;
}

/* `saved` is a whole entry that starts with SAVED_PREFIX. The array must keep its length, because programs
 * find the kernel's auxiliary vector behind it. So a variable that was not set becomes a second copy of
 * `saved`. */
static void restore(char **environment, char *saved)
{
    char *name = saved + sizeof SAVED_PREFIX - 1, *old_entry = name;
    while (*old_entry && *old_entry++ != '=')
        continue;
    for (; *environment; environment++)
        if (has_same_name(*environment, name))
            *environment = *old_entry ? old_entry : saved;
}

/* The loader's variables and Foley's own stay, so that a 64-bit child still gets Foley's OpenAL. */
__attribute__((constructor)) static void restore_sound_settings(int argc, char **argv, char **environment)
{
    program = argc ? file_name(argv[0]) : NULL;
    for (char **entry = environment; *entry; entry++) {
        const char *name = after_prefix(*entry, SAVED_PREFIX);
        if (name && !after_prefix(name, "LD_") && !after_prefix(name, "GLIBC_") &&
            !after_prefix(name, "FOLEY_"))
            restore(environment, *entry);
    }
}

unsigned la_version(unsigned version)
{
    (void)version;
    return AUDIT_VERSION;
}

static void print(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    int call = I386_WRITE;
    __asm__ volatile("int $0x80" : "+a"(call) : "b"(STANDARD_ERROR), "c"(text), "d"(length) : "memory");
}

const char *la_objsearch(const char *name, struct loaded_object **asker, unsigned flag)
{
    (void)asker, (void)flag;
    const char *file = file_name(name);
    if (program && (after_prefix(file, "libopenal.so") || after_prefix(file, "libasound.so") ||
                    after_prefix(file, "libpulse"))) {
        print("foleyctl: ");
        print(program);
        print(" is a 32-bit program, so its sound does not go through Foley\n");
        program = NULL;
    }
    return name;
}
