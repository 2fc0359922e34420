/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The unwinder's rules for the C library, against what libdw makes of it. */
#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#include "daemon/unwind/rule.h"

#define STRIDE 7

static void assert_same_rule(const struct opd_rule *rule, Dwarf_Frame *frame)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	assert_int_equal(dwarf_frame_cfa(frame, &ops, &count), 0);
	assert_int_equal(ops[0].atom, DW_OP_bregx);
	assert_int_equal(ops[0].number, rule->cfa_register);
	assert_int_equal(ops[0].number2, rule->cfa_offset);
	for (size_t i = 0; i < rule->count; i++) {
		assert_int_equal(dwarf_frame_register(frame, rule->saved[i],
						      room, &ops, &count),
				 0);
		assert_in_range(count, 1, 2);
		assert_int_equal(ops[0].atom, DW_OP_call_frame_cfa);
		assert_int_equal(count == 2 ? ops[1].number : 0,
				 rule->slots[i] * sizeof(uint64_t));
	}
}

/* Returns how many rules were compared. */
static size_t compare_segment(const struct opd_tables *tables, Dwarf_CFI *cfi,
			      const struct opd_segment *text)
{
	size_t compared = 0;

	for (uint64_t at = 0; at < text->size; at += STRIDE) {
		OP_AUTO(free) Dwarf_Frame *frame = NULL;
		if (dwarf_cfi_addrframe(cfi, text->address + at, &frame))
			continue;

		long fuel = LONG_MAX;
		struct opd_row row;
		struct opd_rule rule = opd_rule_find(tables, text->offset + at,
						     true, &fuel, &row);
		if (rule.kind == OPD_RULE_ROW || rule.kind == OPD_RULE_ROOT)
			continue;
		assert_int_equal(rule.kind, OPD_RULE_PLAIN);
		assert_same_rule(&rule, frame);
		compared++;
	}
	return compared;
}

static void rules_agree_with_libdw(void **state)
{
	struct opd_tables tables = { 0 };
	size_t compared = 0;
	Dl_info libc;

	(void)state;
	assert_true(dladdr(dlsym(RTLD_DEFAULT, "getppid"), &libc));

	OP_AUTO(close) int fd = open(libc.dli_fname, O_RDONLY | O_CLOEXEC);
	opd_tables_read(&tables, fd);

	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	Dwarf_CFI *cfi = dwarf_getcfi_elf(elf);
	op_vec_for_each(segment, &tables.segments)
		if (segment->executable)
			compared += compare_segment(&tables, cfi, segment);
	dwarf_cfi_end(cfi);
	elf_end(elf);
	opd_tables_release(&tables);
	assert_true(compared > 50000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rules_agree_with_libdw),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
