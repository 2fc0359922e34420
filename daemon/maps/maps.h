/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Which image each process has at each address. It follows the kernel's records
 * of forks, execs, mappings and exits, and reads /proc for what is older. Give
 * it the records, and ask it about samples, in the order of their times, which
 * are on CLOCK_MONOTONIC. Where it cannot be sure it gives the unknown image.
 */
#ifndef DAEMON_MAPS_MAPS_H
#define DAEMON_MAPS_MAPS_H

#include "daemon/maps/tasks.h"

struct opd_maps {
	struct opd_images *images;
	struct opd_opener *opener;
	struct opd_image *kernel; /* borrowed */
	struct opd_tasks tasks;
	struct opd_files files;
	uint64_t trusted_ns; /* records before this may be missing */
	uint64_t swept_ns;
	OP_VEC(uint32_t)
	execs; /* the processes that did, for the owner to take */
	uint32_t exited_tid; /* the latest thread to exit */
	uint64_t suspended_ns; /* CLOCK_BOOTTIME less CLOCK_MONOTONIC */
};

/** The thread that a record or a sample is about, and when. */
struct opd_moment {
	uint64_t time_ns;
	uint32_t tgid, tid;
};

/** The arguments outlive @maps. @kernel is the application of its threads. */
void opd_maps_init(struct opd_maps *maps, struct opd_images *images,
		   struct opd_opener *opener, struct opd_image *kernel);
void opd_maps_release(struct opd_maps *maps);

/* Records: */

void opd_maps_fork(struct opd_maps *maps, const struct opd_moment *child,
		   uint32_t parent_tgid, uint32_t parent_tid);
void opd_maps_exec(struct opd_maps *maps, const struct opd_moment *at,
		   const char *name);
void opd_maps_rename(struct opd_maps *maps, const struct opd_moment *at,
		     const char *name);
/** This opens the file, so it is best called while the process lives. */
void opd_maps_map(struct opd_maps *maps, const struct opd_moment *at,
		  const struct opd_region *region);
void opd_maps_exit(struct opd_maps *maps, const struct opd_moment *at);

/** Records are missing from here on, until opd_maps_recover(). */
void opd_maps_distrust(struct opd_maps *maps);

static inline bool opd_maps_distrusted(const struct opd_maps *maps)
{
	return maps->trusted_ns == UINT64_MAX;
}

/** No record is missing from now on: read every known process again. */
void opd_maps_recover(struct opd_maps *maps);

/** Follow the process @tgid, which runs already. No file is opened. */
void opd_maps_adopt(struct opd_maps *maps, uint32_t tgid);

/** Follow the process @tgid from its next exec. */
void opd_maps_await(struct opd_maps *maps, uint32_t tgid);

/** Forget what is long gone at @time_ns. Call it often; it is mostly free. */
void opd_maps_sweep(struct opd_maps *maps, uint64_t time_ns);

/* Samples. What these return is borrowed until the next record or thread. */

/** NULL without memory. */
struct opd_live_thread *opd_maps_thread(struct opd_maps *maps,
					const struct opd_moment *at);

struct opd_image *opd_maps_application(struct opd_maps *maps,
				       struct opd_live_process *process,
				       uint64_t time_ns);

/** The image at @address and the *@offset in it; NULL for anonymous memory. */
struct opd_image *opd_maps_place(struct opd_maps *maps,
				 struct opd_live_process *process,
				 uint64_t time_ns, uint64_t address,
				 uint64_t *offset);

/* Between the files of this folder: */

/** Whether what is known of @process held at @time_ns. */
static inline bool opd_maps_hold_at(const struct opd_maps *maps,
				    const struct opd_live_process *process,
				    uint64_t time_ns)
{
	return time_ns >= maps->trusted_ns && time_ns >= process->valid_ns;
}

/** A mapping for @region, whose file is not opened. The caller releases it. */
struct opd_mapping opd_maps_mapping(struct opd_maps *maps,
				    const struct opd_region *region);

/** Give @mapping, which @process had at @time_ns, its image. */
void opd_maps_open(struct opd_maps *maps,
		   const struct opd_live_process *process,
		   struct opd_mapping *mapping, uint64_t time_ns);

/**
 * If the code at @address, in the anonymous memory from @start to @end, is a
 * file's text that @process has moved there, map it so.
 */
bool opd_maps_reclaim(struct opd_maps *maps, struct opd_live_process *process,
		      uint64_t start, uint64_t end, uint64_t address);

/** Take @mapping, of the file @path, as the program if @process awaits it. */
void opd_maps_offer_program(struct opd_live_process *process,
			    const struct opd_mapping *mapping,
			    const char *path);

/** Read the process @tgid from /proc, whatever is known. NULL if it is gone. */
struct opd_live_process *opd_maps_read(struct opd_maps *maps, uint32_t tgid);

/** Add a thread that no record has announced. NULL without memory. */
struct opd_live_thread *opd_maps_discover(struct opd_maps *maps,
					  const struct opd_moment *at);

#endif
