/* The cgroup v2 hierarchy, wherever it is mounted. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct Cgroups Cgroups;

Cgroups *cgroups_new(void);
void cgroups_free(Cgroups *cgroups);

/* The path for the kernel's id, or NULL. It walks the tree for a new id, at most once a tick. */
const char *cgroups_path(Cgroups *cgroups, uint64_t id);
void cgroups_new_tick(Cgroups *cgroups);

/* A path as typed, with or without the mount point, in the form that /proc gives. */
char *cgroup_resolve(const char *typed, GError **error);
