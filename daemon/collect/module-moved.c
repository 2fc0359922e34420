/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/collect/module-moved.h"

#include "daemon/maps/moved.h"
#include "libutil/clock.h"

/* One page is compared with the file for each stretch of 64 KiB. */
#define STRETCH_BITS 16
#define VERDICTS_MAX 65536
/* For so long, a verdict also serves samples that could not see the map. */
#define FRESH_NS OP_NS_PER_S

struct key {
	uint64_t process_start_ns, stretch;
	uint32_t tgid, exec_id;
};

struct verdict {
	uint64_t cookie, seen_ns;
	struct opd_segment text;
	bool differs;
};

/* Code that has gone may have been any. A process's first thread may go early.
 */
static bool differs(struct opd_opener *opener,
		    const struct oprofile_sample *record,
		    const struct opd_segment *text)
{
	const uint32_t ids[] = { record->tgid, record->tid };
	size_t count = record->tid == record->tgid ? 1 : 2;

	for (size_t i = 0; i < count; i++) {
		OP_AUTO(opd_surroundings_release)
		struct opd_surroundings around = { 0 };

		if (opd_surroundings_read(opener, ids[i], record->offset,
					  &around))
			return opd_moved_text_differs(opener, &around, text,
						      record->offset);
	}
	return true;
}

static bool find_text(struct opd_module_files *files,
		      const struct oprofile_sample *record,
		      struct opd_segment *ret)
{
	const struct opd_neighbour neighbour = {
		.address = record->neighbour_address,
		.offset = (uint64_t)record->neighbour_page * getpagesize(),
		.executable = record->flags & OPROFILE_SAMPLE_BESIDE_CODE,
	};

	return record->image &&
	       opd_segments_find_text(
		       &opd_module_files_find(files, record->image)->segments,
		       &neighbour, record->offset, ret);
}

static const struct verdict *
judge(struct op_map *verdicts, const struct key *key, struct opd_opener *opener,
      struct opd_module_files *files, const struct oprofile_sample *record)
{
	struct opd_segment text;
	if (!find_text(files, record, &text)) {
		free(op_map_remove(verdicts, key, sizeof(*key)));
		return NULL;
	}
	if (verdicts->count >= VERDICTS_MAX)
		op_map_release(verdicts, free);

	struct verdict *verdict =
		op_map_ensure(verdicts, key, sizeof(*key), sizeof(*verdict));
	if (!verdict)
		return NULL;
	if (verdict->cookie != record->image ||
	    verdict->text.address != text.address)
		*verdict = (struct verdict){
			.cookie = record->image,
			.text = text,
			.differs = differs(opener, record, &text),
		};
	verdict->seen_ns = record->time_ns;
	return verdict;
}

struct opd_image *opd_module_moved_text(struct op_map *verdicts,
					struct opd_opener *opener,
					struct opd_module_files *files,
					const struct oprofile_sample *record,
					uint64_t *offset)
{
	const struct key key = { record->process_start_ns,
				 record->offset >> STRETCH_BITS, record->tgid,
				 record->exec_id };
	const struct verdict *verdict =
		record->flags & OPROFILE_SAMPLE_MAP_BUSY ?
			op_map_get(verdicts, &key, sizeof(key)) :
			judge(verdicts, &key, opener, files, record);

	if (!verdict || verdict->differs ||
	    record->time_ns > verdict->seen_ns + FRESH_NS ||
	    record->offset - verdict->text.address >= verdict->text.size)
		return NULL;
	*offset = record->offset - verdict->text.address + verdict->text.offset;
	return opd_module_files_find(files, verdict->cookie);
}
