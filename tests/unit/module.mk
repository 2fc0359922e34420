# SPDX-License-Identifier: GPL-2.0-or-later
check_PROGRAMS += tests/unit/test-module-rings
tests_unit_test_module_rings_LDADD = daemon/libdaemon.a $(UNIT_LIBS)
tests_unit_test_module_rings_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=mmap
