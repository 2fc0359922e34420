/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decodes by running objdump, for the options that only it has. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "libutil/file.h"
#include "libutil/text.h"
#include "pp/symbols/disassemble_worker.h"

#define OUTPUT_MAX ((size_t)1 << 30)
#define CHECK_PARAMS "check --objdump-params against objdump --help"

/* Takes @word, which may be NULL. */
static bool add_own(struct op_strings *words, char *word)
{
	OP_AUTO(free) char *own = word;

	return own && op_strings_add(words, own);
}

/* How objdump can reach @object, to be freed. */
static char *path_of(const bfd *object)
{
	const char *file = bfd_get_filename(object);
	int fd = fileno(object->iostream);
	struct stat status;

	/* What was unpacked is only in memory. */
	if (fstat(fd, &status) == 0 && !status.st_nlink)
		return op_format("/proc/%d/fd/%d", getpid(), fd);
	/* objdump reads a word that begins with "-" or "@" as options. */
	return op_format("%s%s", *file == '/' ? "" : "./", file);
}

static bool make_command(const struct pp_decoding *decoding,
			 const struct pp_stretch *at, struct op_strings *words)
{
	/* A place's stretch ends inside its last instruction. */
	uint64_t stop = at->address + at->size + (at->symbol ? 0 : 16);

	if (!op_strings_split(words, "objdump,-d,--no-show-raw-insn") ||
	    (decoding->how->objdump_source && !op_strings_add(words, "-S")))
		return false;
	op_vec_for_each(param, decoding->how->objdump_params)
		if (!op_strings_add(words, *param))
			return false;
	return add_own(words, op_format("--section=%s", at->section->name)) &&
	       add_own(words,
		       op_format("--start-address=0x%" PRIx64, at->address)) &&
	       add_own(words, op_format("--stop-address=0x%" PRIx64, stop)) &&
	       add_own(words, path_of(decoding->names.object)) &&
	       op_vec_push(words, NULL);
}

/* Returns 0 or an errno value. */
static int run(char *const *argv, int output, int errors, int *status)
{
	posix_spawn_file_actions_t actions;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	int code =
		posix_spawn_file_actions_adddup2(&actions, output, 1)	      ?:
			posix_spawn_file_actions_adddup2(&actions, errors, 2) ?:
			posix_spawnp(&pid, argv[0], &actions, NULL, argv,
				     environ);
	posix_spawn_file_actions_destroy(&actions);
	if (!code && TEMP_FAILURE_RETRY(waitpid(pid, status, 0)) < 0)
		return errno;
	return code;
}

/* *@ret, which the caller frees, is what it wrote. */
static struct op_error *capture(char *const *argv, char **ret)
{
	OP_AUTO(close) int output = memfd_create("output", MFD_CLOEXEC);
	OP_AUTO(close) int errors = memfd_create("errors", MFD_CLOEXEC);
	int status = 0;
	int code = output < 0 || errors < 0 ?
			   errno :
			   run(argv, output, errors, &status);
	if (code)
		return op_error_new(
			code, "install binutils, or leave out --objdump-params",
			"cannot run objdump");

	int fd = status ? errors : output;
	lseek(fd, 0, SEEK_SET);
	code = op_read_all(fd, OUTPUT_MAX, ret, NULL);
	if (code)
		return op_error_new(-code, NULL, "cannot read from objdump");
	if (!status)
		return NULL;

	const char *said = *ret + strspn(*ret, "\n");
	return op_error_new(0, CHECK_PARAMS, "objdump failed: %.*s",
			    (int)strcspn(said, "\n"), said);
}

struct line {
	const char *text;
	bool is_instruction;
	uint64_t address;
};

struct lines {
	struct line *at;
	size_t count, room;
};

static bool is_heading(const char *text)
{
	size_t digits = strspn(text, "0123456789abcdef");

	return digits >= 8 && op_skip_prefix(text + digits, " <") &&
	       op_has_suffix(text, ":");
}

/*
 * An instruction is "  ADDRESS:\tTEXT". A label in the source can look so too,
 * and so the address must be one that is still to come.
 */
static struct line parse_line(const char *text, uint64_t least, uint64_t most)
{
	const char *digits = text + strspn(text, " ");
	char *end;
	uint64_t address = strtoull(digits, &end, 16);

	if (!isxdigit((unsigned char)*digits) || !op_skip_prefix(end, ":\t") ||
	    address < least || address > most)
		return (struct line){ .text = text };
	return (struct line){ end + 2, true, address };
}

/* The lines of @output that follow its heading and concern @at. */
static bool split(char *output, const struct pp_stretch *at, struct lines *ret)
{
	uint64_t least = at->address, last = at->address + at->size - 1;
	bool begun = false;

	for (char *text; (text = strsep(&output, "\n")) && output;) {
		if (!begun) {
			begun = is_heading(text);
			continue;
		}

		struct line line =
			parse_line(text, least, at->symbol ? last : UINT64_MAX);
		if (line.is_instruction && line.address > last)
			break;
		if (line.is_instruction)
			least = line.address + 1;
		if (!op_vec_push(ret, line))
			return false;
	}
	return true;
}

/* Tabs stay, but nothing else of the file's may drive a terminal. */
static void put_printable(FILE *out, const char *text)
{
	OP_AUTO(free) char *copy = strdup(text);

	for (char *rest = copy; rest;) {
		op_print_text(out, strsep(&rest, "\t"));
		if (rest)
			putc('\t', out);
	}
}

static const struct line *next_instruction(const struct line *line,
					   const struct line *end)
{
	while (line < end && !line->is_instruction)
		line++;
	return line;
}

static void put_remarks(FILE *out, const struct line *line,
			const struct line *end)
{
	if (line == end)
		return;
	pp_piece_begin(out, (struct pp_piece){ .kind = PP_PIECE_REMARKS });
	for (; line < end; line++) {
		put_printable(out, line->text);
		putc('\n', out);
	}
	putc('\0', out);
}

/* False if there is no instruction among them. */
static bool put_lines(FILE *out, const struct pp_stretch *at,
		      const struct lines *lines)
{
	const struct line *end = lines->at + lines->count;
	const struct line *line = next_instruction(lines->at, end);
	if (line == end)
		return false;

	put_remarks(out, lines->at, line);
	for (const struct line *next; line < end; line = next) {
		next = next_instruction(line + 1, end);

		uint64_t stop = next < end ? next->address :
					     at->address + at->size;
		struct pp_piece piece = { PP_PIECE_INSTRUCTION,
					  at->offset + line->address -
						  at->address,
					  line->address, stop - line->address };
		pp_piece_begin(out, piece);
		put_printable(out, line->text);
		putc('\0', out);
		put_remarks(out, line + 1, next);
	}
	return true;
}

struct op_error *pp_decode_with_objdump(struct pp_decoding *decoding,
					const struct pp_stretch *stretch)
{
	OP_AUTO(op_strings_release) struct op_strings words = { 0 };
	if (!make_command(decoding, stretch, &words))
		return op_error_nomem();

	OP_AUTO(free) char *output = NULL;
	OP_TRY(capture(words.at, &output));

	OP_AUTO(op_vec_release) struct lines lines = { 0 };
	if (!split(output, stretch, &lines))
		return op_error_nomem();
	if (!lines.count || !put_lines(decoding->out, stretch, &lines))
		return op_error_new(
			0, "leave out the --objdump-params that change them",
			"objdump wrote no lines that begin with an address");
	return NULL;
}
