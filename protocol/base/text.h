/* Makes text that came from outside, such as a client's name, safe to show in a terminal, a log, JSON or a
 * file. Any thread may call this. */
#pragma once

#include <stddef.h>

/* Copies as many whole characters as fit and ends them with a NUL. Each byte that is not part of a printable
 * UTF-8 character becomes the four characters \xNN. Copying the result again leaves it unchanged. */
void text_copy(char *to, size_t size, const char *from, size_t length);
