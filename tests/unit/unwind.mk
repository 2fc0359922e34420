# SPDX-License-Identifier: GPL-2.0-or-later
check_PROGRAMS += tests/unit/test-unwind tests/unit/test-unwind-rules
tests_unit_test_unwind_SOURCES = tests/unit/test-unwind.c tests/unit/unwind-file.h
tests_unit_test_unwind_LDADD = daemon/libdaemon.a $(UNIT_LIBS) -lpthread
tests_unit_test_unwind_rules_LDADD = daemon/libdaemon.a $(UNIT_LIBS) $(DW_LIBS)
