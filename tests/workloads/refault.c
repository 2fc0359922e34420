// SPDX-License-Identifier: GPL-2.0-or-later
/* refault [COUNT]: that many page faults in touch(), then time in spin().
 */
#include <sys/mman.h>
#include <unistd.h>

#include "work.h"

WORKER(spin)

static WORK_APART void touch(volatile char *page)
{
	*page = 1;
}

int main(int argc, char **argv)
{
	size_t size = getpagesize();
	char *page = mmap(NULL, size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (page == MAP_FAILED)
		return EXIT_FAILURE;

	for (long left = (long)number_arg(argc, argv, 1, 10000); left; left--) {
		touch(page);
		madvise(page, size, MADV_DONTNEED);
	}
	FOR_CPU_SECONDS(0.2)
		spin(1000003);
	return EXIT_SUCCESS;
}
