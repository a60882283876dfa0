/* The names of OpenAL's constants. openal.mk makes the table from the system's headers. */
#pragma once

struct enum_name {
    const char *name; /* NULL ends the table */
    int value;
};

extern const struct enum_name enum_names[];
