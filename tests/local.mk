# SPDX-License-Identifier: GPL-2.0-or-later
# `make check` runs the unit tests; tests/run runs everything.

# What a unit test links. A fragment in tests/unit/ says, for each program:
#   check_PROGRAMS += tests/unit/test-NAME
#   tests_unit_test_NAME_LDADD = $(UNIT_LIBS)
UNIT_LIBS = $(LDADD) $(CMOCKA_LIBS)
TESTS += $(check_PROGRAMS)

if HAVE_CMOCKA
include tests/guest/device/local.mk
include tests/unit/jit.mk
include tests/unit/kernel.mk
include tests/unit/maps.mk
include tests/unit/module.mk
include tests/unit/libop.mk
include tests/unit/ocount.mk
include tests/unit/pp.mk
include tests/unit/unwind.mk
include tests/unit/libdb.mk
# One line for each fragment: include tests/unit/NAME.mk
endif

include tests/bench/replay/local.mk
noinst_PROGRAMS += tests/bench/growth-session
tests_bench_growth_session_SOURCES = tests/bench/growth-session.c
noinst_PROGRAMS += tests/bench/compact-session
tests_bench_compact_session_SOURCES = tests/bench/compact-session.c
noinst_PROGRAMS += tests/bench/rusage
tests_bench_rusage_SOURCES = tests/bench/rusage.c
noinst_PROGRAMS += tests/bench/month-session
tests_bench_month_session_SOURCES = tests/bench/month-session.c
tests_bench_month_session_LDADD = $(LDADD) -lm
noinst_PROGRAMS += tests/cli/aged-session
tests_cli_aged_session_SOURCES = tests/cli/aged-session.c
noinst_PROGRAMS += tests/cli/kernel-session
tests_cli_kernel_session_SOURCES = tests/cli/kernel-session.c
noinst_PROGRAMS += tests/cli/page-session
tests_cli_page_session_SOURCES = tests/cli/page-session.c
noinst_PROGRAMS += tests/cli/stack-session
tests_cli_stack_session_SOURCES = tests/cli/stack-session.c

EXTRA_DIST += .prettierrc tests/eslint.config.mjs tests/page
EXTRA_DIST += .ci/run .clang-tidy tests/arm64 tests/bench tests/chdb tests/cli tests/formats \
	tests/fuzz tests/guest tests/lib tests/lint tests/run tests/slow tests/workloads \
	tests/package.json tests/package-lock.json utils/packages utils/quickstart
dist_doc_DATA += doc/performance.md doc/testing.md

# make bench ROWS='mariadb-size mariadb-report' REPEATS=5
bench: all
	$(AM_V_at)$(MAKE) -s install DESTDIR="$(abs_builddir)/bench-root" >/dev/null
	$(AM_V_at)PATH="$(abs_builddir)/bench-root$(bindir):$$PATH" \
		OP_BUILD="$(abs_builddir)" $(srcdir)/tests/bench/run $(ROWS); \
		status=$$?; rm -rf bench-root; exit $$status
.PHONY: bench

# The compiler's arguments, one on each line, for tests/lint.
lint-flags: Makefile $(BUILT_SOURCES)
	$(AM_V_GEN)printf '%s\n' $(DEFS) -I. $(AM_CPPFLAGS) $(CPPFLAGS) \
		-std=gnu11 >$@
CLEANFILES += lint-flags

# A folder in EXTRA_DIST is taken whole, with whatever was built in it.
dist-hook:
	find "$(distdir)/tests" \( -name .deps -o -name .dirstamp -o -name '*.o' \
		-o -name device-test \) -prune -exec rm -rf {} +
