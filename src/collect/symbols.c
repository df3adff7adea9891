#include "collect/symbols.h"

#include "collect/procfs.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    uint64_t address;
    const char *name;
} KernelSymbol;

struct Symbols {
    int proc;
    int32_t pid;
    Dwfl *modules;
    bool fresh;
    GArray *kernel; /* KernelSymbol, by address; read at the first need */
    GStringChunk *kernel_names;
};

/* Opens a file as the process sees it. Its owner chooses the path, so only a plain file will do. */
static int open_as_process(const Symbols *symbols, const char *path)
{
    g_autofree char *rooted = g_strdup_printf("%d/root%s", symbols->pid, path);
    const int handle = openat(symbols->proc, rooted, O_PATH | O_CLOEXEC);
    if (handle < 0)
        return -1;
    struct stat status;
    g_autofree char *same = g_strdup_printf("/proc/self/fd/%d", handle);
    const int fd = fstat(handle, &status) == 0 && S_ISREG(status.st_mode)
                       ? open(same, O_RDONLY | O_CLOEXEC)
                       : -1;
    close(handle);
    return fd;
}

static int find_elf(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr base,
                    char **file_name, Elf **elf)
{
    if (name[0] != '/') /* the vDSO, which is read from the process's memory */
        return dwfl_linux_proc_find_elf(module, context, name, base, file_name, elf);
    return open_as_process(*context, name);
}

/* Unlike libdw's own search, this looks in the process's mount namespace and asks no server. */
static int find_debug_file(Dwfl_Module *module, void **context, const char *name,
                           Dwarf_Addr base G_GNUC_UNUSED, const char *file_name G_GNUC_UNUSED,
                           const char *link, GElf_Word checksum G_GNUC_UNUSED,
                           char **found G_GNUC_UNUSED)
{
    const unsigned char *id = NULL;
    GElf_Addr address = 0;
    const int length = dwfl_module_build_id(module, &id, &address);
    g_autoptr(GString) path = g_string_new("/usr/lib/debug/.build-id/");
    for (int i = 0; i < length; i++)
        g_string_append_printf(path, "%02x%s", id[i], i == 0 ? "/" : "");
    g_string_append(path, ".debug");
    int fd = open_as_process(*context, path->str);
    if (fd < 0 && length > 0)
        fd = open(path->str, O_RDONLY | O_CLOEXEC);

    static const char *const places[][2] = {{"", "/"}, {"", "/.debug/"}, {"/usr/lib/debug", "/"}};
    g_autofree char *folder = g_path_get_dirname(name);
    for (size_t i = 0; link && fd < 0 && i < G_N_ELEMENTS(places); i++) {
        g_autofree char *beside = g_strconcat(places[i][0], folder, places[i][1], link, NULL);
        fd = open_as_process(*context, beside);
    }
    return fd;
}

Symbols *symbols_new(int32_t pid)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = find_elf,
                                             .find_debuginfo = find_debug_file};
    Symbols *symbols = g_new0(Symbols, 1);
    symbols->proc = procfs_open();
    symbols->pid = pid;
    symbols->modules = dwfl_begin(&callbacks);
    return symbols;
}

void symbols_free(Symbols *symbols)
{
    if (!symbols)
        return;
    dwfl_end(symbols->modules);
    if (symbols->kernel) {
        g_array_unref(symbols->kernel);
        g_string_chunk_free(symbols->kernel_names);
    }
    if (symbols->proc >= 0)
        close(symbols->proc);
    g_free(symbols);
}

void symbols_expire(Symbols *symbols)
{
    symbols->fresh = false;
}

static void read_mappings(Symbols *symbols)
{
    symbols->fresh = true;
    g_autofree char *path = g_strdup_printf("%d/maps", symbols->pid);
    const int fd = openat(symbols->proc, path, O_RDONLY | O_CLOEXEC);
    FILE *maps = fd >= 0 ? fdopen(fd, "r") : NULL;
    if (!maps)
        return;
    /* A process that has just exited has none, and its last samples want the old ones. */
    const int first = fgetc(maps);
    if (first != EOF) {
        ungetc(first, maps);
        dwfl_report_begin(symbols->modules);
        dwfl_linux_proc_maps_report(symbols->modules, maps);
        dwfl_report_end(symbols->modules, NULL, NULL);
    }
    fclose(maps);
}

static int compare_addresses(const void *left, const void *right)
{
    const uint64_t a = ((const KernelSymbol *)left)->address;
    const uint64_t b = ((const KernelSymbol *)right)->address;
    return (a > b) - (a < b);
}

static void read_kernel_symbols(Symbols *symbols)
{
    symbols->kernel = g_array_new(FALSE, FALSE, sizeof(KernelSymbol));
    symbols->kernel_names = g_string_chunk_new(65536);
    FILE *file = fopen("/proc/kallsyms", "re");
    char line[1024];
    while (file && fgets(line, sizeof line, file)) {
        char *rest = NULL;
        KernelSymbol symbol = {.address = strtoull(line, &rest, 16)};
        /* Those who may not know the addresses are shown zeros. */
        if (symbol.address == 0 || strlen(rest) < 4 || !strchr("tTwW", rest[1]))
            continue;
        symbol.name = g_string_chunk_insert_len(symbols->kernel_names, rest + 3,
                                                (gssize)strcspn(rest + 3, "\t\n"));
        g_array_append_val(symbols->kernel, symbol);
    }
    if (file)
        fclose(file);
    g_array_sort(symbols->kernel, compare_addresses);
}

static const char *kernel_function(Symbols *symbols, uint64_t address)
{
    if (!symbols->kernel)
        read_kernel_symbols(symbols);
    size_t low = 0;
    size_t high = symbols->kernel->len;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (g_array_index(symbols->kernel, KernelSymbol, middle).address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? g_array_index(symbols->kernel, KernelSymbol, low - 1).name : "[unknown]";
}

Symbol symbols_find(Symbols *symbols, uint64_t address, bool in_kernel)
{
    if (in_kernel)
        return (Symbol){kernel_function(symbols, address), "[kernel]"};
    if (!symbols->fresh)
        read_mappings(symbols);
    Dwfl_Module *module = dwfl_addrmodule(symbols->modules, address);
    void **context = NULL;
    Dwarf_Addr end = 0;
    const char *path =
        module ? dwfl_module_info(module, &context, NULL, &end, NULL, NULL, NULL, NULL) : NULL;
    if (!path || address >= end)
        return (Symbol){"[unknown]", "[no file]"};

    *context = symbols;
    GElf_Off offset = 0;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
    /* In a stripped file, the nearest label before an address is some other function's. */
    const char *slash = strrchr(path, '/');
    return (Symbol){name && offset < symbol.st_size ? name : "[unknown]", slash ? slash + 1 : path};
}
