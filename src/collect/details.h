/* What /proc says of one process beyond its counters. */
#pragma once

#include "model/machine.h"

/* Adds facts in the sections "Process", "Memory" and "Ranges". False if the process is gone. */
bool details_read(int32_t pid, Machine *facts);
