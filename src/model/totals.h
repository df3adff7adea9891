/* Samples added up since a start, in bounded memory. */
#pragma once

#include "model/sample.h"

typedef struct Totals Totals;

/* Beyond `exited_limit` threads that have ended, the least busy are folded into one row. */
Totals *totals_new(size_t exited_limit);
void totals_free(Totals *totals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Totals, totals_free)

void totals_add(Totals *totals, const Sample *sample);

/* The sum so far. Its thread rows do not tell CPUs apart. Valid until the next addition. */
const Sample *totals_sample(const Totals *totals);
