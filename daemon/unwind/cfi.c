/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/unwind/cfi.h"

#include <dwarf.h>

#include "daemon/unwind/machine.h"

#define AUGMENTATION_MAX 8
#define FORM_MASK 0x0f

struct entry {
	struct opd_bytes body; /* what follows the id */
	size_t next;
	bool is_cie;
	uint64_t cie; /* where an FDE's is */
};

static uint64_t read_form(struct opd_bytes *in, uint8_t encoding)
{
	switch (encoding & FORM_MASK) {
	case DW_EH_PE_absptr:
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return opd_bytes_unsigned(in, 8);
	case DW_EH_PE_udata4:
		return opd_bytes_unsigned(in, 4);
	case DW_EH_PE_sdata4:
		return opd_bytes_signed(in, 4);
	case DW_EH_PE_udata2:
		return opd_bytes_unsigned(in, 2);
	case DW_EH_PE_sdata2:
		return opd_bytes_signed(in, 2);
	case DW_EH_PE_uleb128:
		return opd_bytes_uleb(in);
	case DW_EH_PE_sleb128:
		return opd_bytes_sleb(in);
	default:
		in->bad = true;
		return 0;
	}
}

uint64_t opd_cfi_address(const struct opd_cfi *cfi, struct opd_bytes *in,
			 uint8_t encoding)
{
	uint64_t here = cfi->address + (uint64_t)(in->at - cfi->bytes);
	uint64_t value = read_form(in, encoding);

	if ((encoding & ~FORM_MASK) == DW_EH_PE_pcrel)
		return here + value;
	in->bad |= encoding > FORM_MASK;
	return value;
}

static bool read_entry(const struct opd_cfi *cfi, uint64_t at,
		       struct entry *ret)
{
	if (at >= cfi->size)
		return false;

	struct opd_bytes in = { cfi->bytes + at, .left = cfi->size - at };
	uint64_t length = opd_bytes_unsigned(&in, 4);
	bool wide = length == UINT32_MAX;
	if (wide)
		length = opd_bytes_unsigned(&in, 8);

	uint64_t id_at = cfi->size - in.left;
	ret->body = opd_bytes_take(&in, length);
	ret->next = cfi->size - in.left;

	uint64_t id = opd_bytes_signed(&ret->body, wide && cfi->debug ? 8 : 4);
	ret->is_cie = id == (cfi->debug ? UINT64_MAX : 0);
	ret->cie = cfi->debug ? id : id_at - id;
	return !in.bad;
}

static bool read_augmentation(const char *letters, struct opd_bytes data,
			      struct opd_fde *fde)
{
	for (; *letters; letters++) {
		if (*letters == 'R')
			fde->encoding = opd_bytes_unsigned(&data, 1);
		else if (*letters == 'P')
			read_form(&data, opd_bytes_unsigned(&data, 1));
		else if (*letters == 'L')
			opd_bytes_take(&data, 1);
		else if (*letters == 'S')
			fde->signal = true;
		else if (*letters != 'B' && *letters != 'G')
			return false;
	}
	return !data.bad;
}

static bool read_cie(const struct opd_cfi *cfi, uint64_t at,
		     struct opd_fde *fde)
{
	struct entry cie;
	if (!read_entry(cfi, at, &cie) || !cie.is_cie)
		return false;

	struct opd_bytes *in = &cie.body;
	uint64_t version = opd_bytes_unsigned(in, 1);
	const char *letters = (const char *)in->at;
	size_t count = strnlen(letters, OP_MIN(in->left, AUGMENTATION_MAX));
	opd_bytes_take(in, count);
	if (opd_bytes_unsigned(in, 1) || in->bad || !version || version > 4)
		return false;
	/* The sizes of an address and of a segment. */
	if (version == 4 && opd_bytes_unsigned(in, 2) != OPD_WORD)
		return false;

	*fde = (struct opd_fde){ .augmented = letters[0] == 'z' };
	fde->code_factor = opd_bytes_uleb(in);
	fde->data_factor = opd_bytes_sleb(in);
	if (opd_bytes_uleb(in) != OPD_RA)
		return false;

	struct opd_bytes data = fde->augmented ? opd_bytes_block(in) :
						 opd_bytes_take(in, 0);
	fde->prologue = *in;
	return read_augmentation(letters + fde->augmented, data, fde);
}

/* @fde already has what its CIE says. */
static bool read_fde(const struct opd_cfi *cfi, struct opd_bytes in,
		     struct opd_fde *fde)
{
	fde->start = opd_cfi_address(cfi, &in, fde->encoding);
	fde->size = read_form(&in, fde->encoding);
	if (fde->augmented)
		opd_bytes_block(&in);
	fde->program = in;
	return !in.bad;
}

static int by_start(const void *a, const void *b)
{
	const struct opd_cfi_place *x = a, *y = b;

	return OP_COMPARE(x->start, y->start);
}

void opd_cfi_index(struct opd_cfi *cfi)
{
	struct entry entry;
	struct opd_fde fde;

	for (size_t at = 0; read_entry(cfi, at, &entry); at = entry.next) {
		/* A linker leaves the entries of dropped code at address 0. */
		if (entry.is_cie || !read_cie(cfi, entry.cie, &fde) ||
		    !read_fde(cfi, entry.body, &fde) || !fde.size ||
		    !fde.start || fde.start - cfi->origin > UINT32_MAX)
			continue;

		const struct opd_cfi_place place = { fde.start - cfi->origin,
						     at };
		if (!op_vec_push(&cfi->index, place))
			break;
	}
	op_vec_sort(&cfi->index, by_start);
}

bool opd_cfi_find(const struct opd_cfi *cfi, uint64_t address,
		  struct opd_fde *ret)
{
	size_t after = op_vec_first_from(&cfi->index, start,
					 address - cfi->origin + 1);
	struct entry entry;

	return after &&
	       read_entry(cfi, cfi->index.at[after - 1].entry, &entry) &&
	       read_cie(cfi, entry.cie, ret) &&
	       read_fde(cfi, entry.body, ret) &&
	       address - ret->start < ret->size;
}

uint64_t opd_cfi_next(const struct opd_cfi *cfi, uint64_t address)
{
	size_t at =
		op_vec_first_from(&cfi->index, start, address - cfi->origin);

	return at < cfi->index.count ? cfi->origin + cfi->index.at[at].start :
				       UINT64_MAX;
}

void opd_cfi_release(struct opd_cfi *cfi)
{
	free(cfi->bytes);
	op_vec_release(&cfi->index);
	*cfi = (struct opd_cfi){ 0 };
}
