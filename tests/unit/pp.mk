# SPDX-License-Identifier: GPL-2.0-or-later
check_PROGRAMS += tests/unit/test-pp-symbols tests/unit/test-pp-report
tests_unit_test_pp_symbols_LDADD = $(PP_LIBS) $(CMOCKA_LIBS)
tests_unit_test_pp_report_LDADD = $(PP_LIBS) $(CMOCKA_LIBS)
check_PROGRAMS += tests/unit/test-pp-writers
tests_unit_test_pp_writers_LDADD = $(PP_LIBS) $(CMOCKA_LIBS)

check_PROGRAMS += tests/unit/test-pp-calls
tests_unit_test_pp_calls_SOURCES = tests/unit/test-pp-calls.c $(LIBDB_FIXTURE)
tests_unit_test_pp_calls_LDADD = $(PP_LIBS) $(CMOCKA_LIBS)

check_PROGRAMS += tests/unit/test-pp-stacks
tests_unit_test_pp_stacks_SOURCES = tests/unit/test-pp-stacks.c $(LIBDB_FIXTURE)
tests_unit_test_pp_stacks_LDADD = $(PP_LIBS) $(CMOCKA_LIBS)

check_PROGRAMS += tests/unit/test-pp-compare
tests_unit_test_pp_compare_LDADD = $(PP_LIBS) $(CMOCKA_LIBS)
