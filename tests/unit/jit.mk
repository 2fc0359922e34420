# SPDX-License-Identifier: GPL-2.0-or-later
check_PROGRAMS += tests/unit/test-jit-parse
tests_unit_test_jit_parse_LDADD = daemon/libdaemon.a $(UNIT_LIBS)
