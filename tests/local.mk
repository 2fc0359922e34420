# SPDX-License-Identifier: GPL-2.0-or-later
# `make check` runs the unit tests; tests/run runs everything.

# What a unit test links. A fragment in tests/unit/ says, for each program:
#   check_PROGRAMS += tests/unit/test-NAME
#   tests_unit_test_NAME_LDADD = $(UNIT_LIBS)
UNIT_LIBS = $(LDADD) $(CMOCKA_LIBS)
TESTS += $(check_PROGRAMS)

if HAVE_CMOCKA
include tests/guest/device/local.mk
# One line for each fragment: include tests/unit/NAME.mk
endif

EXTRA_DIST += .clang-tidy tests/lint tests/lib tests/workloads tests/guest

# The compiler's arguments, one on each line, for tests/lint.
lint-flags: Makefile $(BUILT_SOURCES)
	$(AM_V_GEN)printf '%s\n' $(DEFS) -I. $(AM_CPPFLAGS) $(CPPFLAGS) \
		-std=gnu11 >$@
CLEANFILES += lint-flags
