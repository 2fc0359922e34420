# SPDX-License-Identifier: GPL-2.0-or-later
check_PROGRAMS += tests/unit/test-daemonrc tests/unit/test-session-dir
tests_unit_test_daemonrc_LDADD = $(UNIT_LIBS)
tests_unit_test_session_dir_LDADD = $(UNIT_LIBS)

check_PROGRAMS += tests/unit/test-events
tests_unit_test_events_LDADD = $(UNIT_LIBS)
