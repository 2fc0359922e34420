// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * compact-session DIR
 * Compacts the current session of DIR as the daemon would half an hour from
 * now, which leaves spans of one minute. No daemon may be running there.
 */
#include "libdb/compact.h"
#include "libop/layout.h"
#include "libutil/clock.h"

#define LATER_MS (30 * 60000ULL)

static struct op_error *run(int argc, char **argv)
{
	OP_AUTO(op_dir_close) struct op_dir *dir = NULL;
	OP_AUTO(odb_writer_close) struct odb_writer *writer = NULL;

	if (argc != 2)
		return op_error_new(0, NULL, "give a session directory");
	OP_TRY(op_dir_open(argv[1], &dir));
	OP_TRY(odb_writer_open(dir, OP_CURRENT_SESSION, 0, &writer));
	OP_TRY(odb_writer_cut(writer));
	return odb_writer_tidy(writer, &(struct odb_limits){ 0 },
			       op_wall_ms() + LATER_MS);
}

int main(int argc, char **argv)
{
	return op_error_exit_status("compact-session", run(argc, argv));
}
