/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Work whose place in a file is known to the byte. */
#ifndef TESTS_GUEST_DEVICE_LOAD_H
#define TESTS_GUEST_DEVICE_LOAD_H

#include <stdint.h>
#include <sys/types.h>
#include <time.h>

/* The loop's machine code is no longer than this. */
#define LOOP_BYTES 12

uint64_t clock_ns(clockid_t clock);

/* Writes the loop at @offset of @fd, and returns @fd. */
int loop_write(int fd, off_t offset);
/* Makes the file @path with the loop at @offset, and returns it open. */
int loop_create(const char *path, off_t offset);
/* Maps the loop at @offset of @fd, at @page unless that is NULL. */
void *loop_map(int fd, off_t offset, void *page);
void loop_unmap(void *loop);
/* Runs the loop for @cpu_ns of this thread's CPU time. */
void loop_run(void *loop, uint64_t cpu_ns);
/* Maps, runs and unmaps the loop at @offset of @fd. */
void loop_run_file(int fd, off_t offset, uint64_t cpu_ns);

/* Copies the loop to fresh anonymous memory, MAP_PRIVATE or MAP_SHARED. */
void *loop_map_anonymous(int sharing);
/* Uses @cpu_ns of CPU time in user code. */
void burn(uint64_t cpu_ns);

/* Runs a shell command, which must succeed. */
void shell(const char *command);
/* Waits for a child, which must exit with 0. */
void reap(pid_t child);

#endif
