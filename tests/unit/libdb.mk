# SPDX-License-Identifier: GPL-2.0-or-later
LIBDB_FIXTURE = tests/unit/libdb-fixture.c tests/unit/libdb-fixture.h

check_PROGRAMS += tests/unit/test-libdb
tests_unit_test_libdb_SOURCES = \
	tests/unit/test-libdb.c $(LIBDB_FIXTURE)
tests_unit_test_libdb_LDADD = $(UNIT_LIBS)

check_PROGRAMS += tests/unit/test-libdb-damage
tests_unit_test_libdb_damage_SOURCES = \
	tests/unit/test-libdb-damage.c $(LIBDB_FIXTURE)
tests_unit_test_libdb_damage_LDADD = $(UNIT_LIBS)

check_PROGRAMS += tests/unit/test-libdb-writer
tests_unit_test_libdb_writer_SOURCES = \
	tests/unit/test-libdb-writer.c $(LIBDB_FIXTURE)
tests_unit_test_libdb_writer_LDADD = $(UNIT_LIBS)

check_PROGRAMS += tests/unit/test-libutil
tests_unit_test_libutil_SOURCES = \
	tests/unit/test-libutil.c $(LIBDB_FIXTURE)
tests_unit_test_libutil_LDADD = $(UNIT_LIBS)

check_PROGRAMS += tests/unit/test-libdb-compact
tests_unit_test_libdb_compact_SOURCES = \
	tests/unit/test-libdb-compact.c $(LIBDB_FIXTURE)
tests_unit_test_libdb_compact_LDADD = $(UNIT_LIBS)
