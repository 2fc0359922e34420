/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * bpf-run NAME [FILE]: loads a BPF program whose function is NAME, and runs it
 * 100,000 times. With FILE it creates that in between, and waits until
 * it is gone.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/btf.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define STEPS 2000

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	long result = syscall(SYS_bpf, command, attr, sizeof(*attr));

	if (result < 0)
		err(1, "bpf command %d", command);
	return (int)result;
}

/* Type 3 is the function, of the type int (void). */
static int load_types(const char *name)
{
	static struct {
		struct btf_header header;
		uint32_t types[10];
		char names[64];
	} all = {
		{ BTF_MAGIC, BTF_VERSION, 0, sizeof(all.header), 0,
		  sizeof(all.types), sizeof(all.types), sizeof(all.names) },
		{ 1, BTF_KIND_INT << 24, 4, 32, 0, BTF_KIND_FUNC_PROTO << 24, 1,
		  5, BTF_KIND_FUNC << 24, 2 },
		"\0int",
	};
	static union bpf_attr attr;

	snprintf(all.names + 5, sizeof(all.names) - 5, "%s", name);
	attr.btf = (uintptr_t)&all;
	attr.btf_size = sizeof(all);
	return bpf(BPF_BTF_LOAD, &attr);
}

static int load(const char *name)
{
	static struct bpf_insn code[STEPS];
	static const struct bpf_func_info function = { .type_id = 3 };
	static union bpf_attr attr;

	code[0] = (struct bpf_insn){ .code = BPF_ALU64 | BPF_MOV, .imm = 3 };
	for (int i = 1; i < STEPS - 1; i++)
		code[i].code = BPF_ALU64 | BPF_MUL | BPF_X;
	code[STEPS - 1].code = BPF_JMP | BPF_EXIT;
	attr.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	attr.insns = (uintptr_t)code;
	attr.insn_cnt = STEPS;
	attr.license = (uintptr_t) "GPL";
	attr.prog_btf_fd = load_types(name);
	attr.func_info = (uintptr_t)&function;
	attr.func_info_rec_size = sizeof(function);
	attr.func_info_cnt = 1;
	return bpf(BPF_PROG_LOAD, &attr);
}

int main(int argc, char **argv)
{
	static union bpf_attr attr;
	static char packet[64];

	if (argc < 2)
		errx(1, "usage: bpf-run NAME [FILE]");
	attr.test.prog_fd = load(argv[1]);
	if (argc > 2 && creat(argv[2], 0666) < 0)
		err(1, "%s", argv[2]);
	while (argc > 2 && access(argv[2], F_OK) == 0)
		usleep(50000);

	attr.test.data_in = (uintptr_t)packet;
	attr.test.data_size_in = sizeof(packet);
	attr.test.repeat = 1000;
	for (int i = 0; i < 100; i++)
		bpf(BPF_PROG_TEST_RUN, &attr);
	return 0;
}
