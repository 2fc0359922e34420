/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decodes with libopcodes. */
#include <dis-asm.h>
#include <inttypes.h>
#include <string.h>

#include "libutil/text.h"
#include "pp/symbols/disassemble_worker.h"

/* No instruction is longer, and the last may reach past its stretch. */
#define INSTRUCTION_MAX 16

struct printer {
	disassemble_info info;
	disassembler_ftype decode;
	struct pp_names *names;
	const struct pp_stretch *stretch;
	FILE *out; /* NULL while an instruction is only measured */
	const arelent *fixup; /* of this instruction, until it is printed */
	uint64_t end; /* of this instruction */
};

static OP_PRINTF(2) int print(void *stream, const char *format, ...)
{
	FILE *out = ((struct printer *)stream)->out;
	va_list args;

	va_start(args, format);
	int size = out ? vfprintf(out, format, args) : 0;
	va_end(args);
	return size;
}

#ifdef HAVE_STYLED_DISASSEMBLY
static OP_PRINTF(3) int print_styled(void *stream,
				     enum disassembler_style style,
				     const char *format, ...)
{
	FILE *out = ((struct printer *)stream)->out;
	va_list args;

	(void)style;
	va_start(args, format);
	int size = out ? vfprintf(out, format, args) : 0;
	va_end(args);
	return size;
}
#define INIT_INFO(info, stream) \
	init_disassemble_info(info, stream, print, print_styled)
#else
#define INIT_INFO(info, stream) init_disassemble_info(info, stream, print)
#endif

static void print_target(const struct printer *printer, uint64_t address)
{
	const struct pp_stretch *at = printer->stretch;
	uint64_t into = address - at->address;

	fprintf(printer->out, "%" PRIx64 " <", address);
	if (at->symbol && !printer->names->nearest && into < at->size) {
		/* Of its aliases, the one that the heading has. */
		op_print_text(printer->out, at->symbol->name);
		if (into)
			fprintf(printer->out, "+0x%" PRIx64, into);
	} else {
		pp_names_print(printer->names, printer->out, at->section,
			       address);
	}
	putc('>', printer->out);
}

static void print_fixup(struct printer *printer)
{
	pp_names_print_fixup(printer->names, printer->out,
			     OP_MOVE(printer->fixup), printer->end);
}

static void print_address(bfd_vma address, disassemble_info *info)
{
	struct printer *printer = info->stream;

	if (!printer->out)
		return;
	if (printer->fixup)
		print_fixup(printer);
	else if (printer->names->nearest && !printer->names->sorted.count)
		fprintf(printer->out, "0x%" PRIx64, (uint64_t)address);
	else
		print_target(printer, address);
}

/* Returns its size. The first pass finds that, and so its relocation. */
static uint64_t put_instruction(struct printer *printer, FILE *out,
				uint64_t address)
{
	const struct pp_stretch *at = printer->stretch;

	printer->out = NULL;
	int size = printer->decode(address, &printer->info);
	struct pp_piece piece = { PP_PIECE_INSTRUCTION,
				  at->offset + address - at->address, address,
				  OP_MAX(size, 1) };
	if (size <= 0) {
		pp_piece_put(out, piece, "(bad)");
		return piece.size;
	}

	printer->out = out;
	printer->end = address + size;
	printer->fixup =
		pp_names_fixup(printer->names, at->section, address, size);
	pp_piece_begin(out, piece);
	printer->decode(address, &printer->info);
	if (printer->fixup) {
		fputs("        # ", out);
		print_fixup(printer);
	}
	putc('\0', out);
	return piece.size;
}

/* The values of the -M options, with commas between. NULL without memory. */
static char *join_options(const struct op_strings *params)
{
	char *joined = strdup("");

	for (size_t i = 0; joined && params && i < params->count; i++) {
		OP_AUTO(free) char *before = joined;
		const char *value = op_skip_prefix(params->at[i], "-M") ?:
					    params->at[i];

		joined = op_format("%s%s%s", before,
				   *before && *value ? "," : "", value);
	}
	return joined;
}

bool pp_disassembler_runs_objdump(const struct pp_disassembler *how)
{
	const struct op_strings *params = how->objdump_params;

	for (size_t i = 0; params && i < params->count; i++) {
		if (!op_skip_prefix(params->at[i], "-M"))
			return true;
		i += strcmp(params->at[i], "-M") == 0;
	}
	return false;
}

static struct op_error *begin(struct printer *printer, char *options)
{
	bfd *object = printer->names->object;
	disassemble_info *info = &printer->info;

	INIT_INFO(info, printer);
	info->flavour = bfd_get_flavour(object);
	info->arch = bfd_get_arch(object);
	info->mach = bfd_get_mach(object);
	info->endian = info->endian_code =
		bfd_big_endian(object) ? BFD_ENDIAN_BIG : BFD_ENDIAN_LITTLE;
	info->section = printer->stretch->section;
	info->print_address_func = print_address;
	info->disassembler_options = *options ? options : NULL;
	printer->decode = disassembler(info->arch, bfd_big_endian(object),
				       info->mach, object);
	if (!printer->decode)
		return op_error_new(
			0,
			"annotate on a machine of that architecture, or install an objdump for it (Debian: binutils-multiarch) and add --objdump-params=-d",
			"this libopcodes does not know its architecture");
	disassemble_init_for_target(info);
	return NULL;
}

struct op_error *pp_decode_with_libopcodes(struct pp_decoding *decoding,
					   const struct pp_stretch *stretch)
{
	bfd *object = decoding->names.object;
	uint64_t from = stretch->address - stretch->section->vma;
	size_t size = OP_MIN(stretch->size + INSTRUCTION_MAX,
			     stretch->section->size - from);
	OP_AUTO(free) bfd_byte *bytes = malloc(size);
	OP_AUTO(free)
	char *options = join_options(decoding->how->objdump_params);
	if (!bytes || !options)
		return op_error_nomem();
	if (!bfd_get_section_contents(object, stretch->section, bytes,
				      (file_ptr)from, size))
		return op_error_new(0, "check the file with readelf", "%s: %s",
				    bfd_get_filename(object),
				    bfd_errmsg(bfd_get_error()));

	struct printer printer = { .names = &decoding->names,
				   .stretch = stretch };
	OP_TRY(begin(&printer, options));
	printer.info.buffer = bytes;
	printer.info.buffer_vma = stretch->address;
	printer.info.buffer_length = size;
	for (uint64_t done = 0; done < stretch->size;)
		done += put_instruction(&printer, decoding->out,
					stretch->address + done);
	disassemble_free_target(&printer.info);
	return NULL;
}
