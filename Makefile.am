# The headers of other projects count as the system's, so that warnings are about ours alone.
system_headers = $(patsubst -I%,-isystem %,$(filter -I%, \
	$(GLIB_CFLAGS) $(CURSES_CFLAGS) $(LIBRARIES_CFLAGS) $(BPF_CFLAGS) $(DW_CFLAGS)))
AM_CPPFLAGS = -D_GNU_SOURCE -DNCURSES_WIDECHAR=1 -DSYSCONFDIR='"$(sysconfdir)"' \
	-I$(srcdir)/src -I$(srcdir) -isystem generated $(system_headers)
ARFLAGS = cr
AM_CFLAGS = -std=c17 $(WARNINGS)

# libperftop.a is all but main() and the door to the kernel, which the tests replace.
noinst_LIBRARIES = libmodel.a libperftop.a
model_libs = libmodel.a $(GLIB_LIBS) -lm
perftop_libs = libperftop.a $(model_libs) \
	$(CURSES_LIBS) $(LIBRARIES_LIBS) $(BPF_LIBS) $(DW_LIBS)

bin_PROGRAMS = perftop
perftop_SOURCES = src/main.c src/events/kernel.c
perftop_LDADD = $(perftop_libs)

libmodel_a_SOURCES = \
	src/model/cells.c \
	src/model/cgroup.c src/model/cgroup.h \
	src/model/column.c src/model/column.h \
	src/model/error.h \
	src/model/facts.c src/model/facts.h \
	src/model/format.c src/model/format.h \
	src/model/formula.c src/model/formula.h \
	src/model/grouping.c src/model/grouping.h \
	src/model/history.c src/model/history.h \
	src/model/ids.c src/model/ids.h \
	src/model/layout.c src/model/layout.h \
	src/model/lookup.c \
	src/model/machine.c src/model/machine.h \
	src/model/metrics.c src/model/metrics.h \
	src/model/names.c src/model/names.h \
	src/model/quoting.c src/model/quoting.h \
	src/model/reading.c src/model/reading.h \
	src/model/sample.c src/model/sample.h \
	src/model/sort.c \
	src/model/source.h \
	src/model/table.c src/model/table.h \
	src/model/text.c src/model/text.h \
	src/model/totals.c src/model/totals.h \
	src/model/view.h
nodist_libmodel_a_SOURCES = generated/grammar.c

libperftop_a_SOURCES = \
	src/batch.c src/batch.h \
	src/destination.c src/destination.h \
	src/inquiry.c src/inquiry.h \
	src/loop.c src/loop.h \
	src/monitor.c src/monitor.h \
	src/options.c src/options.h \
	src/saving.c src/saving.h \
	src/selection.c src/selection.h \
	src/settings.c src/settings.h \
	src/events/access.c src/events/access.h \
	src/events/catalog.c src/events/catalog.h \
	src/events/entry.c src/events/entry.h \
	src/events/event.c src/events/event.h \
	src/events/generic.c src/events/generic.h \
	src/events/kernel.h \
	src/events/native.c src/events/native.h \
	src/events/pfm.c src/events/pfm.h \
	src/events/pmu.c src/events/pmu.h \
	src/events/sysfs.c src/events/sysfs.h \
	src/events/tracepoint.c src/events/tracepoint.h \
	src/events/trial.c \
	src/collect/cgroups.c src/collect/cgroups.h \
	src/collect/collectors.c src/collect/collectors.h \
	src/collect/counters.c src/collect/counters.h \
	src/collect/cpus.c src/collect/cpus.h \
	src/collect/details.c src/collect/details.h \
	src/collect/family.c src/collect/family.h \
	src/collect/group.c src/collect/group.h \
	src/collect/identity.c \
	src/collect/interval.c \
	src/collect/launcher.c src/collect/launcher.h \
	src/collect/ledger.c src/collect/ledger.h \
	src/collect/listing.c \
	src/collect/live.c src/collect/live.h \
	src/collect/plan.c src/collect/plan.h \
	src/collect/probe.c src/collect/probe.h \
	src/collect/procfs.c src/collect/procfs.h \
	src/collect/program.h \
	src/collect/remainder.c src/collect/remainder.h \
	src/collect/roster.c src/collect/roster.h \
	src/collect/sampler.c src/collect/sampler.h \
	src/collect/scaling.c \
	src/collect/schedstat.c src/collect/schedstat.h \
	src/collect/survey.c src/collect/survey.h \
	src/collect/switches.h \
	src/collect/symbols.h \
	src/collect/target.h \
	src/collect/tasks.c src/collect/tasks.h \
	src/collect/topology.c \
	src/collect/uncounted.c src/collect/uncounted.h \
	src/collect/watch.c src/collect/watch.h \
	src/record/codec.h \
	src/record/decode.c \
	src/record/encode.c \
	src/record/lines.c src/record/lines.h \
	src/record/recorder.c src/record/recorder.h \
	src/record/replay.c src/record/replay.h \
	src/output/csv.c \
	src/output/json.c \
	src/output/output.c src/output/output.h \
	src/output/prometheus.c \
	src/output/text.c \
	ui/actions.c ui/actions.h \
	ui/chart.c \
	ui/columns.c \
	ui/cpu_pane.c \
	ui/document.c \
	ui/frame.c \
	ui/heat_map.c \
	ui/navigation.c \
	ui/page.c \
	ui/page_draw.c \
	ui/pane.c \
	ui/picker.c ui/picker.h \
	ui/picker_draw.c \
	ui/prompt.c \
	ui/state.c ui/state.h \
	ui/terminal.c ui/terminal.h \
	ui/timeline.c \
	ui/ui.c ui/ui.h
nodist_libperftop_a_SOURCES = generated/definitions.c

if WITH_BPF
libperftop_a_SOURCES += src/collect/program.c
src/collect/program.$(OBJEXT): generated/switches.skel.h
else
libperftop_a_SOURCES += src/collect/no-program.c
endif

if WITH_LIBDW
libperftop_a_SOURCES += src/collect/symbols.c src/collect/kallsyms.c src/collect/kallsyms.h
else
libperftop_a_SOURCES += src/collect/no-symbols.c
endif

# A later file overrides an earlier one.
definitions = data/metrics.ini data/papi.ini data/screens.ini \
	data/cpus/intel.ini data/cpus/intel-server.ini data/cpus/intel-hybrid.ini \
	data/cpus/amd-zen.ini data/cpus/arm-neoverse.ini

generated/definitions.c: build-aux/embed $(definitions)
	$(AM_V_GEN)$(MKDIR_P) generated && $(SHELL) $^ >$@.tmp && mv $@.tmp $@

generated/grammar.c: src/model/grammar.y
	$(AM_V_GEN)$(MKDIR_P) generated && $(BISON) -o $@ $<

bpf_flags = -target bpf -O2 -g -I$(srcdir)/src $(BPF_CFLAGS) -idirafter /usr/include/$(BUILD_MULTIARCH)

# Linking the one object drops its DWARF, and keeps the BTF that describes its maps.
generated/switches.skel.h: src/collect/switches.bpf.c src/collect/switches.h
	$(AM_V_GEN)$(MKDIR_P) generated && \
	$(CLANG) $(bpf_flags) -fdebug-prefix-map=$(srcdir)=. $(filter -Wall -Wextra -Werror,$(WARNINGS)) \
		-c $< -o generated/switches.bpf.o && \
	$(BPFTOOL) gen object generated/switches.o generated/switches.bpf.o && \
	$(BPFTOOL) gen skeleton generated/switches.o name switches >$@.tmp && mv $@.tmp $@

dist_man_MANS = man/perftop.1 man/perftop.conf.5
dist_doc_DATA = README NEWS docs/accuracy.md docs/design.md docs/performance.md docs/prometheus.md \
	docs/recordings.md docs/testing.md
dist_pkgdata_DATA = data/emulated-arm.zst data/perftop.rules.yml
bashdir = $(datadir)/bash-completion/completions
dist_bash_DATA = data/completions/perftop
dist_zsh_DATA = data/completions/_perftop
systemdunit_DATA = generated/perftop-export@.service

generated/perftop-export@.service: data/perftop-export@.service.in Makefile
	$(AM_V_GEN)$(MKDIR_P) generated && sed 's|[@]bindir@|$(bindir)|' $< >$@

CLEANFILES = $(systemdunit_DATA) generated/definitions.c generated/grammar.c generated/switches.skel.h \
	generated/switches.o generated/switches.bpf.o

EXTRA_DIST = $(definitions) src/model/grammar.y src/collect/switches.bpf.c \
	data/perftop-export@.service.in debian .clang-format .clang-tidy build-aux/capture \
	build-aux/embed build-aux/lint build-aux/need build-aux/quickstart build-aux/unpack-debs

include tests/Makefile.am
