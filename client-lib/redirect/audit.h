/* What the two auditors in this folder share. An auditor is a library that LD_AUDIT names, and that the
 * loader asks about each library before it looks for it; see rtld-audit(7). It is in every process under
 * "foleyctl run", so it uses no C library, which would be loaded a second time for it. The loader calls it
 * under a lock of its own. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

/* The first version of the interface has all that is needed. */
enum { AUDIT_VERSION = 1 };
/* The loader passes this flag with the name that the program asked for, before it tries any folder. */
enum { AUDIT_ORIGINAL_NAME = 1 };

/* The public start of the loader's struct link_map. */
struct loaded_object {
    uintptr_t base;
    const char *path;
};

EXPORTED unsigned la_version(unsigned version);
/* Returns the name to look for instead, or NULL to make the search fail. `asker` is the object that needs the
 * library, or that called dlopen. */
EXPORTED const char *la_objsearch(const char *name, struct loaded_object **asker, unsigned flag);

/* Returns the rest of the text if it starts with the prefix, or else NULL. */
static inline const char *after_prefix(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++)
        if (*text != *prefix)
            return NULL;
    return text;
}

static inline const char *file_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/')
            name = path + 1;
    return name;
}
