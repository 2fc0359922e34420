/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/kallsyms.h"

#include <errno.h>
#include <string.h>

#include "libutil/text.h"

/* "ADDRESS TYPE NAME", and perhaps a tab and "[OWNER]". */
static bool parse_line(char *line, struct opd_ksym *symbol)
{
	char *rest;

	symbol->address = strtoull(line, &rest, 16);
	if (rest[0] != ' ' || !rest[1] || rest[2] != ' ')
		return false;
	symbol->type = rest[1];
	rest += 3;
	symbol->name = strsep(&rest, "\t\n");
	symbol->owner = NULL;
	if (rest && *rest++ == '[')
		symbol->owner = strsep(&rest, "]");
	return true;
}

struct op_error *opd_kallsyms_scan(struct opd_opener *opener,
				   bool (*visit)(void *context,
						 const struct opd_ksym *symbol),
				   void *context)
{
	OP_AUTO(close) int fd = opd_open_system(opener, "/proc/kallsyms");
	if (fd < 0)
		return op_error_new(-fd, NULL, "cannot open /proc/kallsyms");

	char buffer[16384];
	OP_AUTO(fclose) FILE *in = fdopen(fd, "r");
	if (!in)
		return op_error_nomem();
	op_move_fd(&fd);
	setvbuf(in, buffer, _IOFBF, sizeof(buffer));

	OP_AUTO(free) char *line = NULL;
	size_t room = 0;
	while (getline(&line, &room, in) > 0) {
		struct opd_ksym symbol;

		if (parse_line(line, &symbol) && !visit(context, &symbol))
			return NULL;
	}
	return feof(in) ?
		       NULL :
		       op_error_new(errno, NULL, "cannot read /proc/kallsyms");
}

bool opd_ksym_is_code(char type, const char *name)
{
	/* Modules also list the assembler's labels and arm64's $x and $d. */
	return strchr("tTwW", type) && name[0] != '$' &&
	       !op_skip_prefix(name, ".L");
}
