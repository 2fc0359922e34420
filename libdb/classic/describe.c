/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/classic/describe.h"

#include <inttypes.h>
#include <string.h>

#include "libdb/classic/words.h"
#include "libdb/fields.h"
#include "libop/settings.h"
#include "libutil/text.h"

/* Clear of the ids of our own files in the same directory. */
#define FIRST_ID (1ULL << 62)
#define MHZ_MAX 1e6

/* The one record with the contents of @like, whose id is 0; or NULL. */
static const void *intern(struct odb_describer *describer, enum odb_kind kind,
			  const void *like)
{
	struct op_map *known = &describer->by_content;
	OP_AUTO(odb_bytes_release) struct odb_bytes key = { 0 };

	odb_bytes_varint(&key, kind);
	odb_record_add(&key, kind, like);
	if (key.failed)
		return NULL;

	uint64_t *record = op_map_get(known, key.at, key.count);
	if (record)
		return record;
	record = odb_record_copy(kind, like);
	if (!record)
		return NULL;
	*record = FIRST_ID + known->count;
	if (!odb_catalog_take(describer->catalog, kind, record) ||
	    !op_map_put(known, key.at, key.count, record))
		return NULL;
	return record;
}

static enum odb_image_kind kind_of(const struct odb_classic_part *part,
				   bool is_kernel)
{
	if (part->marker == ODB_CLASSIC_ANON)
		return ODB_IMAGE_ANONYMOUS;
	if (strcmp(part->name, ODB_CLASSIC_KALLSYMS) == 0)
		return ODB_IMAGE_KERNEL;
	if (part->marker == ODB_CLASSIC_KERN)
		return strstr(part->name, "vmlinux") ? ODB_IMAGE_KERNEL :
						       ODB_IMAGE_MODULE;
	if (!is_kernel)
		return ODB_IMAGE_FILE;
	return op_has_suffix(part->name, ".ko") ? ODB_IMAGE_MODULE :
						  ODB_IMAGE_KERNEL;
}

/* The file of a process's generated code if there is one, else a label. */
static char *name_anonymous(const struct odb_classic_source *source,
			    const struct odb_classic_part *part)
{
	const char *application_end = strstr(source->path, "/{dep}/");
	OP_AUTO(free)
	char *jit = op_format("%.*s/{dep}/{anon:%s}/%" PRIu64 ".jo",
			      (int)(application_end - source->path),
			      source->path, part->name, part->tgid);

	if (jit && access(jit, F_OK) == 0)
		return realpath(jit, NULL);
	return op_format("%s (tgid:%" PRIu64 " range:0x%" PRIx64 "-0x%" PRIx64
			 ")",
			 part->name, part->tgid, part->start, part->end);
}

static const struct odb_image *
make_image(struct odb_describer *describer,
	   const struct odb_classic_source *source,
	   const struct odb_classic_part *part, bool is_kernel, uint64_t mtime)
{
	OP_AUTO(free) char *label = NULL;
	struct odb_image image = { .kind = kind_of(part, is_kernel),
				   .path = part->name,
				   .classic = ODB_CLASSIC,
				   .tgid = part->tgid,
				   .start = part->start,
				   .end = part->end };

	if (image.kind == ODB_IMAGE_ANONYMOUS)
		image.path = label = name_anonymous(source, part);
	else if (strcmp(image.path, ODB_CLASSIC_KALLSYMS) != 0)
		image.mtime_s = mtime;
	if (image.kind == ODB_IMAGE_FILE && describer->by_operf &&
	    source->header[ODB_CLASSIC_VERSION] == ODB_CLASSIC_0_9_8)
		image.classic = ODB_CLASSIC_MAPPED;
	return image.path ? intern(describer, ODB_KIND_IMAGES, &image) : NULL;
}

static const struct odb_classic_cpu *
cpu_of(const struct odb_classic_source *source)
{
	return odb_classic_cpu(source->header[ODB_CLASSIC_VERSION],
			       source->header[ODB_CLASSIC_CPU_TYPE]);
}

static const struct odb_event *
make_event(struct odb_describer *describer,
	   const struct odb_classic_source *source)
{
	const struct odb_classic_name *name = &source->name;
	struct odb_event event = {
		.name = name->event,
		.description =
			odb_classic_event_text(cpu_of(source), name->event),
		.period = name->count,
		.count = name->count,
		.code = source->header[ODB_CLASSIC_EVENT],
		.unit_mask = name->unit_mask,
		.unit_mask_text =
			odb_classic_mask_text(name->event, name->unit_mask),
	};

	return intern(describer, ODB_KIND_EVENTS, &event);
}

static bool note_path(struct op_map *by_path, const struct odb_image *image)
{
	size_t size = strlen(image->path);

	return op_map_get(by_path, image->path, size) ||
	       op_map_put(by_path, image->path, size, (void *)image);
}

bool odb_describe_own(struct odb_describer *describer,
		      const struct odb_classic_source *source,
		      struct odb_group *group)
{
	const struct odb_classic_name *name = &source->name;
	struct odb_thread thread = { .tid = name->tid, .tgid = name->tgid };

	group->kind = name->callee.name ? ODB_ARCS : ODB_SAMPLES;
	group->separate = OP_SEPARATE_LIB | OP_SEPARATE_KERNEL;
	group->cpu = OP_MIN(name->cpu, ODB_ALL_CPUS);
	if (group->cpu != ODB_ALL_CPUS)
		group->separate |= OP_SEPARATE_CPU;
	if (name->tgid != ODB_CLASSIC_ALL) {
		group->separate |= OP_SEPARATE_THREAD;
		group->thread = intern(describer, ODB_KIND_THREADS, &thread);
		if (!group->thread)
			return false;
	}
	group->event = make_event(describer, source);
	group->image = make_image(describer, source, &name->image,
				  source->header[ODB_CLASSIC_IS_KERNEL],
				  source->header[ODB_CLASSIC_MTIME]);
	return group->event && group->image &&
	       note_path(&describer->by_path, group->image);
}

static const struct odb_image *
find_image(struct odb_describer *describer,
	   const struct odb_classic_source *source,
	   const struct odb_classic_part *part, bool is_kernel,
	   const struct odb_image *own)
{
	const struct odb_image *known =
		op_map_get(&describer->by_path, part->name, strlen(part->name));

	if (strcmp(part->name, own->path) == 0)
		return own;
	return known ?: make_image(describer, source, part, is_kernel, 0);
}

bool odb_describe_others(struct odb_describer *describer,
			 const struct odb_classic_source *source,
			 struct odb_group *group)
{
	const struct odb_classic_name *name = &source->name;

	if (group->kind == ODB_ARCS) {
		group->callee =
			find_image(describer, source, &name->callee,
				   source->header[ODB_CLASSIC_CALLEE_IS_KERNEL],
				   group->image);
		if (!group->callee)
			return false;
	}
	group->application = find_image(describer, source, &name->application,
					false, group->image);
	return group->application;
}

bool odb_describe_machine(struct odb_describer *describer,
			  const struct odb_classic_source *source)
{
	const struct odb_classic_cpu *cpu = cpu_of(source);
	OP_AUTO(free)
	char *number = op_format("type %" PRIu64,
				 source->header[ODB_CLASSIC_CPU_TYPE]);
	double mhz;

	memcpy(&mhz, &source->header[ODB_CLASSIC_CPU_SPEED], sizeof(mhz));

	struct odb_interval interval = {
		.collector = "classic",
		.cpu_label = cpu ? cpu->label : number,
		.cpu_type = cpu ? cpu->type : NULL,
		.cpu_khz = mhz > 0 && mhz < MHZ_MAX ?
				   (uint64_t)(mhz * 2000 + 1) / 2 :
				   0,
	};
	return intern(describer, ODB_KIND_INTERVALS, &interval);
}

void odb_describer_release(struct odb_describer *describer)
{
	op_map_release(&describer->by_content, NULL);
	op_map_release(&describer->by_path, NULL);
}
