/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "libdb/classic/file.h"
#include "libutil/file.h"
#include "libutil/text.h"
#include "pp/import/import.h"

static struct op_error *write_file(const char *path,
				   const struct odb_bytes *bytes)
{
	OP_AUTO(close)
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	int result = fd < 0 ? -errno :
			      op_write_all(fd, bytes->at, bytes->count);

	if (result < 0)
		return op_error_new(-result, "give --output another file",
				    "cannot write %s", path);
	return NULL;
}

static struct op_error *check(const struct pp_import *import)
{
	if (!import->abi)
		return op_error_new(
			0,
			"give the abi file of its session directory with --abi",
			"the layout of %s is not known", import->input);
	if (op_same_file(import->input, import->output))
		return op_error_new(0, "give --output another file",
				    "%s is the input", import->output);
	return NULL;
}

struct op_error *pp_import_file(const struct pp_import *import)
{
	OP_AUTO(odb_classic_file_release) struct odb_classic_file file = { 0 };
	OP_AUTO(odb_bytes_release) struct odb_bytes bytes = { 0 };

	if (op_has_suffix(import->input, ".jo"))
		return NULL;
	OP_TRY(check(import));
	OP_TRY(op_error_advise(
		odb_classic_file_read(import->input, import->abi, &file),
		"give a sample file of OProfile 0.9.4 to 1.4, or a session"));

	struct odb_classic_layout native = odb_classic_layout_of(
		file.header[ODB_CLASSIC_VERSION], BYTE_ORDER == BIG_ENDIAN);
	if (!import->force && odb_classic_layout_equal(import->abi, &native))
		return op_error_new(
			0, "use the file as it is, or give --force",
			"the input abi is identical to this machine's");
	op_warn(import->warnings, odb_classic_file_fault(&file, import->input));
	OP_TRY(odb_classic_file_encode(&file, &native, &bytes));
	OP_TRY(write_file(import->output, &bytes));
	if (import->log)
		fprintf(import->log, "%zu keys converted\n", file.counts.count);
	return NULL;
}
