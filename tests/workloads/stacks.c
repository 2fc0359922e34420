/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * stacks CASE [SECONDS]: spends its CPU time under one known stack, most often
 * in spin(). It is built without frame pointers and without tail calls.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include "stacks.h"
#include "work.h"

#define FRAME static WORK_APART void
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")
#define FOR_A_WHILE \
	for (double end = cpu_seconds() + seconds; cpu_seconds() < end;)
#define STEPS 1000000

static double seconds;
static const char *program;
/* It ends in mid-page: arm64's perf_event drops the bytes before a hole. */
static _Alignas(4096) char other_stack[(1 << 16) - 2048];

FRAME spin(void)
{
	FOR_A_WHILE
	work(STEPS);
}

FRAME plain(void)
{
	spin();
}

static void *in_thread(void *unused)
{
	spin();
	return unused;
}

static void run_thread(void *(*start)(void *))
{
	pthread_t id;

	if (pthread_create(&id, NULL, start, NULL))
		errx(1, "no thread");
	pthread_join(id, NULL);
}

FRAME thread(void)
{
	run_thread(in_thread);
}

FRAME handler(int number)
{
	(void)number;
	spin();
	_exit(0);
}

static void handle(int number, int flags)
{
	const struct sigaction action = { .sa_handler = handler,
					  .sa_flags = flags };

	sigaction(number, &action, NULL);
}

FRAME signalled(void)
{
	handle(SIGILL, 0);
	trap();
}

FRAME altstack(void)
{
	const stack_t stack = { other_stack, .ss_size = sizeof(other_stack) };

	sigaltstack(&stack, NULL);
	handle(SIGILL, SA_ONSTACK);
	trap();
}

/* The signal arrives in vfork(), which has its return address in a register. */
FRAME vforked(void)
{
	handle(SIGUSR1, 0);
	/* NOLINTBEGIN(clang-analyzer-*fork) */
	if (vfork() == 0) {
		kill(getppid(), SIGUSR1);
		_exit(0);
	}
	/* NOLINTEND(clang-analyzer-*fork) */
}

#ifdef __x86_64__
static void *volatile *stub_slot;
static void *stub_target;

static void release_stub(int number)
{
	(void)number;
	*stub_slot = stub_target;
}

/*
 * Some CPUs, as AMD's Zen 5, are hardly ever interrupted at a jump that they
 * pass once. So the stub of labs() jumps to itself, until the time is spent.
 */
static void hold_stub(void)
{
	const long us = 1 + (long)(seconds * 1e6);
	const struct itimerval timer = { .it_value = { us / 1000000,
						       us % 1000000 } };
	char *stub;
	int32_t distance;

	__asm__("lea labs@PLT(%%rip), %0" : "=r"(stub));
	if (memcmp(stub, "\xff\x25", 2) != 0)
		errx(1, "the stub is not 'jmp *DISTANCE(%%rip)'");
	memcpy(&distance, stub + 2, sizeof(distance));
	stub_slot = (void **)(stub + 6 + distance);
	stub_target = *stub_slot;
	*stub_slot = stub;
	signal(SIGPROF, release_stub);
	if (setitimer(ITIMER_PROF, &timer, NULL))
		err(1, "no timer");
}
#else
/* An emulator is interrupted after any jump. */
static void hold_stub(void)
{
}
#endif

FRAME stubs(void)
{
	hold_stub();
	FOR_A_WHILE
	for (long i = 0; i < STEPS; i++)
		KEEP(labs(i));
}

FRAME vdso(void)
{
	struct timespec step;

	FOR_A_WHILE
	for (int i = 0; i < STEPS / 100; i++)
		clock_getres(CLOCK_MONOTONIC, &step);
}

FRAME realigned(void)
{
	_Alignas(256) char aligned[256];
	char sized[strlen(program)];

	KEEP(aligned);
	KEEP(sized);
	spin();
}

FRAME assembly(void)
{
	FOR_A_WHILE
	by_expression(STEPS);
}

FRAME in_coroutine(void)
{
	spin();
}

FRAME coroutine(void)
{
	static ucontext_t here, there;

	getcontext(&there);
	there.uc_stack =
		(stack_t){ other_stack, .ss_size = sizeof(other_stack) };
	there.uc_link = &here;
	makecontext(&there, in_coroutine, 0);
	swapcontext(&here, &there);
}

FRAME deleted(void)
{
	if (unlink(program) < 0)
		err(1, "%s", program);
	spin();
}

FRAME generated(void)
{
	char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (code == MAP_FAILED)
		err(1, "mmap");
	memcpy(code, framed_call, sizeof(framed_call));
	__builtin___clear_cache(code, code + sizeof(framed_call));
	((void (*)(void (*)(void)))code)(spin);
}

/* Its array gives it a frame pointer, which its callee leaves in place. */
FRAME undescribed(void)
{
	char sized[strlen(program)];

	KEEP(sized);
	without_rules(spin);
}

FRAME garbage(void)
{
	void **slot = (void **)__builtin_frame_address(0) + 1;

	*slot = other_stack;
	KEEP(slot);
	spin();
	_exit(0);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
FRAME descend(int levels)
{
	if (levels > 1)
		descend(levels - 1);
	else
		spin();
	KEEP(&seconds);
}

FRAME deep(void)
{
	descend(1000);
}

FRAME too_deep(void)
{
	descend(1100);
}

#define FILLED_FRAME(name, kib)                  \
	FRAME name(void)                         \
	{                                        \
		char bytes[(kib) << 10];         \
		memset(bytes, 1, sizeof(bytes)); \
		KEEP(bytes);                     \
		spin();                          \
	}

FILLED_FRAME(large, 240)
FILLED_FRAME(huge, 300)
FILLED_FRAME(bottomless, 600)

static void *in_huge_thread(void *unused)
{
	huge();
	return unused;
}

FRAME huge_thread(void)
{
	run_thread(in_huge_thread);
}

FRAME untouched(void)
{
	char bytes[48 << 10];

	KEEP(bytes);
	spin();
}

FRAME reading(void)
{
	int fd = open("/dev/zero", O_RDONLY);

	FOR_A_WHILE
	for (int i = 0; i < 10; i++)
		if (read(fd, other_stack, sizeof(other_stack)) < 0)
			err(1, "/dev/zero");
}

FRAME touch(volatile char *bytes, size_t size)
{
	for (size_t at = 0; at < size; at += 4096)
		bytes[at] = 1;
}

FRAME faulting(void)
{
	static _Alignas(4096) char pages[1 << 20];

	FOR_A_WHILE
	{
		touch(pages, sizeof(pages));
		madvise(pages, sizeof(pages), MADV_DONTNEED);
	}
}

/* The dynamic loader calls this, before the program has started. */
FRAME early(int argc, char **argv)
{
	seconds = number_arg(argc, argv, 2, 1);
	if (argc > 1 && strcmp(argv[1], "loader") == 0) {
		spin();
		_exit(0);
	}
}

static __attribute__((used, section(".preinit_array"))) void (*const hook)(
	int, char **) = early;

static const struct {
	const char *name;
	void (*run)(void);
} cases[] = {
	{ "plain", plain },
	{ "thread", thread },
	{ "signalled", signalled },
	{ "altstack", altstack },
	{ "vforked", vforked },
	{ "stubs", stubs },
	{ "vdso", vdso },
	{ "realigned", realigned },
	{ "assembly", assembly },
	{ "coroutine", coroutine },
	{ "deleted", deleted },
	{ "generated", generated },
	{ "garbage", garbage },
	{ "undescribed", undescribed },
	{ "deep", deep },
	{ "too_deep", too_deep },
	{ "large", large },
	{ "untouched", untouched },
	{ "huge", huge },
	{ "huge_thread", huge_thread },
	{ "bottomless", bottomless },
	{ "reading", reading },
	{ "faulting", faulting },
};

int main(int argc, char **argv)
{
	program = argv[0];
	for (size_t i = 0; argc > 1 && i < sizeof(cases) / sizeof(*cases);
	     i++) {
		if (strcmp(argv[1], cases[i].name) == 0) {
			cases[i].run();
			return 0;
		}
	}
	errx(2, "no such case");
}
