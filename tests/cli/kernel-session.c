// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * kernel-session PATH [BUILD_ID [SECTIONS]]
 * Makes the current directory a session with one image: the kernel, or with
 * SECTIONS a module. Each line of the input is "OFFSET SIZE NAME" for a symbol,
 * by ascending offset, or "OFFSET COUNT" for samples. Without BUILD_ID the
 * image is the ordinary file PATH, of which the session keeps no copy.
 * Without a symbol, it keeps no file of symbols either.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "libdb/symbols.h"
#include "libdb/writer.h"
#include "libop/layout.h"
#include "libutil/file.h"

#define SYMBOLS "test.symbols"

static struct op_error *read_input(struct op_tally *tally, bool *has_symbols)
{
	OP_TRY(op_make_directories(OP_IMAGES_DIR, 0755));

	OP_AUTO(close) int fd = creat(OP_IMAGES_DIR "/" SYMBOLS, 0644);
	if (fd < 0)
		return op_error_new(errno, NULL, "cannot create " SYMBOLS);

	OP_AUTO(odb_symbols_free) struct odb_symbols_writer *symbols = NULL;
	OP_TRY(odb_symbols_begin(fd, &symbols));
	for (char line[1024], *rest; fgets(line, sizeof(line), stdin);) {
		struct odb_symbol symbol = { .type = 'T' };

		symbol.offset = strtoull(line, &rest, 0);
		symbol.size = strtoull(rest, &rest, 0);
		symbol.name = strtok(rest, " \n");
		*has_symbols |= symbol.name != NULL;
		if (symbol.name)
			OP_TRY(odb_symbols_add(symbols, &symbol));
		else if (!op_tally_add(tally, symbol.offset, symbol.size))
			return op_error_nomem();
	}
	return odb_symbols_finish(symbols);
}

static struct op_error *write_session(struct odb_image *image)
{
	OP_AUTO(op_tally_release) struct op_tally tally = { 0 };
	OP_AUTO(op_dir_close) struct op_dir *dir = NULL;
	OP_AUTO(odb_writer_close) struct odb_writer *writer = NULL;
	struct odb_event event = { .name = "TIMER", .period = 1000000 };
	struct odb_ledger ledger = { 0 };

	bool has_symbols = false;

	OP_TRY(read_input(&tally, &has_symbols));
	if (!has_symbols)
		image->symbols = NULL;
	OP_TRY(op_dir_open(".", &dir));
	OP_TRY(odb_writer_open(dir, "current", 0, &writer));
	OP_TRY(odb_put_image(writer, image));
	OP_TRY(odb_put_event(writer, &event));

	struct odb_counts counts = { .start_ms = 1000,
				     .end_ms = 2000,
				     .image = image->id,
				     .application = image->id,
				     .event = event.id,
				     .cpu = ODB_ALL_CPUS };
	OP_TRY(odb_put_counts(writer, &counts, &tally));
	op_tally_for_each(count, &tally)
		ledger.taken = ledger.stored += count->count;
	return odb_writer_commit(writer, &ledger);
}

static struct op_error *write_file_session(const char *path)
{
	struct odb_image image = { .kind = ODB_IMAGE_FILE, .path = path };
	OP_AUTO(close) int fd = open(path, O_RDONLY | O_CLOEXEC);

	OP_TRY(op_identity_of_file(fd, &image.identity));
	return write_session(&image);
}

int main(int argc, char **argv)
{
	if (argc < 2)
		return EXIT_FAILURE;
	if (argc == 2)
		return op_error_exit_status(argv[0],
					    write_file_session(argv[1]));

	struct odb_image image = { .kind = argv[3] ? ODB_IMAGE_MODULE :
						     ODB_IMAGE_KERNEL,
				   .path = argv[1],
				   .symbols = SYMBOLS,
				   .sections = argv[3] };
	struct op_identity *id = &image.identity;
	for (const char *hex = argv[2];
	     strlen(hex) >= 2 && id->build_id_size < OP_BUILD_ID_MAX; hex += 2)
		id->build_id[id->build_id_size++] =
			strtoul((char[]){ hex[0], hex[1], '\0' }, NULL, 16);
	return op_error_exit_status(argv[0], write_session(&image));
}
