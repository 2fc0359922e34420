// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * moved SECONDS HOW: CPU time at the address of hot(), after doing this to its
 * page. "remap": a copy is moved over it. "refill": new memory is mapped there,
 * and filled. "write": it is copied on write. "other": as "refill", but with
 * other code, which is therefore not hot(). Or "unload": a copy of hot() runs
 * where the code of a library was.
 */
#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

#include "work.h"

#define PAGE 65536 /* the largest */
#define ALONE __attribute__((section("alone"), aligned(PAGE), noinline, used))

static ALONE void hot(uint64_t steps)
{
	work(steps);
}

static ALONE void decoy(uint64_t steps)
{
	work(steps * 2);
}

static ALONE void last(void)
{
	__asm__ volatile("");
}

static char *map(void *at, int flags)
{
	char *memory = mmap(at, PAGE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

	if (memory == MAP_FAILED)
		abort();
	return memory;
}

static void seal(char *page)
{
	__builtin___clear_cache(page, page + PAGE);
	if (mprotect(page, PAGE, PROT_READ | PROT_EXEC) < 0)
		abort();
}

static void move(char *page, const char *how)
{
	const void *volatile code = strcmp(how, "other") ? page : (void *)decoy;
	char *copy = memcpy(map(NULL, 0), code, PAGE);

	if (strcmp(how, "remap") == 0) {
		seal(copy);
		if (mremap(copy, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED,
			   page) != page)
			abort();
		return;
	}
	if (strcmp(how, "write") != 0)
		map(page, MAP_FIXED);
	else if (mprotect(page, PAGE, PROT_READ | PROT_WRITE) < 0)
		abort();
	seal(memcpy(page, copy, PAGE));
}

static void *take_place_of_library(const void *code)
{
	void *library = dlopen("libm.so.6", RTLD_NOW);
	char *page = library ? dlsym(library, "cbrt") : NULL;

	if (!page || dlclose(library))
		abort();
	page -= (uintptr_t)page % PAGE;
	seal(memcpy(map(page, MAP_FIXED_NOREPLACE), code, PAGE));
	return page;
}

int main(int argc, char **argv)
{
	void (*volatile call)(uint64_t) = hot;

	if (argc != 3)
		return 2;
	if (strcmp(argv[2], "unload") == 0)
		call = take_place_of_library(call);
	else
		move((char *)call, argv[2]);

	FOR_CPU_SECONDS(number_arg(argc, argv, 1, 1))
		call(3000017);
	return 0;
}
