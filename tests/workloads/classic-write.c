// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * classic-write [NAME=NUMBER]... [KEY:COUNT]...: print a sample file of
 * OProfile 0.9.4 to 1.4; or with abi=1, the abi file that describes it. It
 * shares no code with the reader, and leaves the chains empty.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SLOTS 128
#define DESCRIPTION_SIZE 32
#define NODE_SIZE 16

static uint64_t version = 0x13, word = 8, big, abi;
static uint64_t cpu = 4, mhz, mtime, kernel, callee_kernel;

static const struct {
	const char *name;
	uint64_t *value;
} settings[] = {
	{ "version=", &version },
	{ "word=", &word },
	{ "big=", &big },
	{ "abi=", &abi },
	{ "cpu=", &cpu },
	{ "mhz=", &mhz },
	{ "mtime=", &mtime },
	{ "kernel=", &kernel },
	{ "callee_kernel=", &callee_kernel },
};

static unsigned char bytes[4096];
static size_t end;

static void store(size_t at, size_t size, uint64_t value)
{
	for (size_t i = 0; i < size; i++, value >>= 8)
		bytes[at + (big ? size - 1 - i : i)] = value;
}

static void align(size_t size)
{
	size_t step = size < word ? size : word;

	end = (end + step - 1) / step * step;
}

static void add_field(const char *name, size_t size, uint64_t value)
{
	align(size);
	if (abi && name)
		printf("offsetof_header_%s %zu\n", name, end);
	store(end, size, value);
	end += size;
}

static void add_header(void)
{
	double speed = mhz;
	uint64_t speed_bits;

	memcpy(&speed_bits, &speed, sizeof(speed));
	add_field("magic", 4, big ? 0x4441450a : 0x0a454144);
	add_field("version", 4, version);
	add_field("cpu_type", 4, cpu);
	add_field("ctr_event", 4, 0);
	add_field("ctr_um", 4, 0);
	add_field("ctr_count", 4, 0);
	add_field("is_kernel", 4, kernel);
	add_field("cpu_speed", 8, speed_bits);
	add_field("mtime", version == 0x11 ? word : 8, mtime);
	add_field("cg_to_is_kernel", 4, callee_kernel);
	if (version < 0x13) {
		add_field(NULL, 4, 0);
		add_field(NULL, 8, 0);
	}
	add_field("anon_start", 8, 0);
	add_field("cg_to_anon_start", 8, 0);
	if (version < 0x13)
		add_field(NULL, 4, 0);
	align(8);
}

static void print_rest_of_abi(void)
{
	if (version == 0x11)
		printf("sizeof_time_t %d\n", (int)word);
	else
		puts("sizeof_u64 8");
	printf("sizeof_struct_opd_header %zu\nlittle_endian %d\n", end, !big);
	puts("sizeof_double 8\nsizeof_u32 4\nsizeof_odb_key_t 8\n"
	     "sizeof_odb_index_t 4\nsizeof_odb_value_t 4\n"
	     "sizeof_odb_node_nr_t 4\nsizeof_odb_descr_t 32\n"
	     "sizeof_odb_node_t 16\noffsetof_node_key 0\n"
	     "offsetof_node_value 8\noffsetof_node_next 12\n"
	     "offsetof_descr_size 0\noffsetof_descr_current_size 4");
}

static void apply(const char *setting)
{
	for (size_t i = 0; i < sizeof(settings) / sizeof(*settings); i++) {
		size_t length = strlen(settings[i].name);

		if (strncmp(setting, settings[i].name, length) == 0) {
			*settings[i].value =
				strtoull(setting + length, NULL, 0);
			return;
		}
	}
	fprintf(stderr, "classic-write: unknown setting %s\n", setting);
	exit(1);
}

static void add_table(char **pairs)
{
	size_t used = 1;

	for (; *pairs && used < SLOTS; pairs++, used++) {
		size_t node = end + DESCRIPTION_SIZE + NODE_SIZE * used;
		char *colon;

		store(node, 8, strtoull(*pairs, &colon, 0));
		store(node + 8, 4, *colon ? strtoull(colon + 1, NULL, 0) : 1);
	}
	store(end, 4, SLOTS);
	store(end + 4, 4, used);
	end += DESCRIPTION_SIZE + (NODE_SIZE + 4) * SLOTS;
}

int main(int argc, char **argv)
{
	int first = 1;

	for (; first < argc && strchr(argv[first], '='); first++)
		apply(argv[first]);
	add_header();
	if (abi) {
		print_rest_of_abi();
		return 0;
	}
	add_table(argv + first);
	return fwrite(bytes, 1, end, stdout) != end;
}
