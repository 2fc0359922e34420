/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/bpf.h"

#include <linux/bpf.h>
#include <linux/btf.h>
#include <string.h>
#include <sys/syscall.h>

#include "libutil/clock.h"
#include "libutil/text.h"

/* The kernel's limit for the functions of one program. */
#define FUNCTIONS_MAX 256

struct program {
	struct bpf_prog_info info;
	uint64_t starts[FUNCTIONS_MAX];
	uint32_t sizes[FUNCTIONS_MAX];
	uint8_t tags[FUNCTIONS_MAX][BPF_TAG_SIZE];
	struct bpf_func_info types[FUNCTIONS_MAX];
};

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	return (int)syscall(SYS_bpf, command, attr, sizeof(*attr));
}

static bool get_info(enum bpf_cmd open_command, uint32_t id, void *info,
		     uint32_t size)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.start_id = id;
	OP_AUTO(close) int fd = bpf(open_command, &attr);
	attr.info.bpf_fd = fd;
	attr.info.info_len = size;
	attr.info.info = (uintptr_t)info;
	return fd >= 0 && bpf(BPF_OBJ_GET_INFO_BY_FD, &attr) == 0;
}

/* The type information @id, which the kernel has checked; to free, or NULL. */
static struct btf_header *read_types(uint32_t id)
{
	struct bpf_btf_info info = { 0 };
	if (!id || !get_info(BPF_BTF_GET_FD_BY_ID, id, &info, sizeof(info)))
		return NULL;

	OP_AUTO(free) struct btf_header *types = calloc(1, info.btf_size);
	info.btf = (uintptr_t)types;
	info.name_len = 0;
	if (!types || !get_info(BPF_BTF_GET_FD_BY_ID, id, &info, sizeof(info)))
		return NULL;
	return OP_MOVE(types);
}

/* The 32-bit words that follow a type: for itself, and for each member. */
static const struct {
	uint8_t own, member;
} words[] = {
	[BTF_KIND_INT] = { 1, 0 },	[BTF_KIND_ARRAY] = { 3, 0 },
	[BTF_KIND_STRUCT] = { 0, 3 },	[BTF_KIND_UNION] = { 0, 3 },
	[BTF_KIND_ENUM] = { 0, 2 },	[BTF_KIND_FUNC_PROTO] = { 0, 2 },
	[BTF_KIND_VAR] = { 1, 0 },	[BTF_KIND_DATASEC] = { 0, 3 },
	[BTF_KIND_DECL_TAG] = { 1, 0 }, [BTF_KIND_ENUM64] = { 0, 3 },
};

static const char *type_name(const struct btf_header *types, uint32_t id)
{
	const char *base = (const char *)types + types->hdr_len;

	for (size_t at = 0; at < types->type_len;) {
		const struct btf_type *type =
			(const void *)(base + types->type_off + at);
		size_t kind = BTF_INFO_KIND(type->info);
		size_t members = BTF_INFO_VLEN(type->info);

		if (kind >= OP_COUNT(words))
			break;
		if (--id == 0)
			return base + types->str_off + type->name_off;
		at += sizeof(*type) +
		      sizeof(uint32_t) *
			      (words[kind].own + words[kind].member * members);
	}
	return NULL;
}

/* As /proc/kallsyms has it, so that it is one row whenever it was loaded. */
static char *function_name(const struct program *program,
			   const struct btf_header *types, size_t i)
{
	const struct bpf_prog_info *info = &program->info;
	const char *name = info->nr_jited_ksyms > 1 ? "F" : info->name;
	char tag[2 * BPF_TAG_SIZE + 1];

	if (types && i < info->nr_func_info)
		name = type_name(types, program->types[i].type_id) ?: name;
	op_hex(tag, program->tags[i], BPF_TAG_SIZE);
	return op_format("bpf_prog_%s%s%s", tag, *name ? "_" : "", name);
}

static void add_program(struct opd_generated *all, uint32_t id)
{
	struct program program = { 0 };
	struct bpf_prog_info *info = &program.info;

	info->nr_jited_ksyms = info->nr_jited_func_lens = FUNCTIONS_MAX;
	info->nr_prog_tags = info->nr_func_info = FUNCTIONS_MAX;
	info->func_info_rec_size = sizeof(*program.types);
	info->jited_ksyms = (uintptr_t)program.starts;
	info->jited_func_lens = (uintptr_t)program.sizes;
	info->prog_tags = (uintptr_t)program.tags;
	info->func_info = (uintptr_t)program.types;
	if (!get_info(BPF_PROG_GET_FD_BY_ID, id, info, sizeof(*info)))
		return;

	OP_AUTO(free) struct btf_header *types = read_types(info->btf_id);
	for (size_t i = 0; i < FUNCTIONS_MAX && program.starts[i]; i++) {
		OP_AUTO(free) char *name = function_name(&program, types, i);
		const struct opd_function function = {
			.start = program.starts[i],
			.size = program.sizes[i],
			.since_ns = op_monotonic_ns(),
			.name = name,
		};

		if (name && function.size)
			opd_generated_came(all, &function);
	}
}

void opd_bpf_list(struct opd_generated *all)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	for (; bpf(BPF_PROG_GET_NEXT_ID, &attr) == 0;
	     attr.start_id = attr.next_id)
		add_program(all, attr.next_id);
}
