/* The functions for a context's own state, such as its distance model, and for its strings. Under the
 * library's lock. */
#pragma once

#include <stdbool.h>

bool is_distance_model(double value);
