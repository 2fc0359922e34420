/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/naming.h"

#include <string.h>

#include "pp/symbols/answer.h"
#include "pp/symbols/debuginfod.h"
#include "pp/symbols/generated.h"
#include "pp/symbols/kernel_gaps.h"
#include "pp/symbols/kernel_places.h"
#include "pp/symbols/saved.h"
#include "pp/symbols/sources.h"
#include "pp/symbols/workers.h"

struct job {
	struct pp_image *image;
	size_t answer_size;
	int fatal_signal;
};

struct naming {
	const struct pp_search *search;
	const struct op_warnings *warnings;
	OP_VEC(struct job) jobs;
	struct pp_kernel_gaps gaps;
	struct pp_image *applying; /* whose warnings are being passed on */
};

static pp_source *classic_source_of(const struct odb_image *record)
{
	if (strcmp(record->path, ODB_CLASSIC_KALLSYMS) == 0)
		return pp_source_kallsyms;
	if (record->path[0] != '/' || strcmp(record->path, "/no-vmlinux") == 0)
		return NULL;
	return pp_source_elf;
}

/* NULL if there is nothing to read. */
static pp_source *source_of(const struct odb_image *record)
{
	bool elf = record->kind == ODB_IMAGE_FILE ||
		   record->kind == ODB_IMAGE_VDSO;

	if (record->classic)
		return classic_source_of(record);
	if (record->symbols ||
	    (pp_is_kernel_image(record) && record->identity.build_id_size))
		return pp_source_kept;
	return elf && op_identity_known(&record->identity) ? pp_source_elf :
							     NULL;
}

/* Why an image has no source; NULL for the kinds that need not have one. */
static struct op_error *explain_sourceless(const struct odb_image *record)
{
	bool expected = record->kind == ODB_IMAGE_FILE ||
			record->kind == ODB_IMAGE_KERNEL ||
			record->kind == ODB_IMAGE_MODULE;

	if (record->classic || (!expected && !record->problem))
		return NULL;
	return op_error_new(0, "record as root, with opcontrol",
			    "%s has no names: %s", record->path,
			    record->problem ?:
					      "the recorder could not read it");
}

static void read_image(void *context, size_t job, FILE *out)
{
	const struct naming *naming = context;
	struct pp_image *image = naming->jobs.at[job].image;
	struct op_warnings warnings = pp_answer_warnings(out);
	struct pp_reading reading = { .image = image,
				      .search = naming->search,
				      .warnings = &warnings,
				      .cover.image = image };

	reading.cover.counts_namesakes = reading.search &&
					 reading.search->namesakes;

	struct op_error *err = source_of(image->record)(&reading);
	if (err)
		image->remedy = "";
	op_warn(&warnings, err);
	op_warn(&warnings, pp_cover_finish(&reading.cover));
	op_warn(&warnings, pp_lines_find(&reading));
	if (pp_is_kernel_image(image->record))
		pp_kept_set_addresses(&reading);
	image->file = reading.file;
	image->debug_file = reading.debug_file;
	pp_answer_write(out, image);
	pp_cover_release(&reading.cover);
	pp_lines_release(&reading.lines);
	free(OP_MOVE(reading.file));
	free(OP_MOVE(reading.debug_file));
}

static void keep_answer(void *context, size_t index, char *answer, size_t size,
			int fatal_signal)
{
	struct job *job = &((struct naming *)context)->jobs.at[index];

	job->image->strings = answer;
	job->answer_size = size;
	job->fatal_signal = fatal_signal;
}

static void pass_on(void *context, const struct op_error *warning)
{
	struct naming *naming = context;

	if (pp_kernel_gaps_take(&naming->gaps, naming->applying, warning))
		naming->applying->lineless = true;
	else if (naming->warnings)
		naming->warnings->receive(naming->warnings->context, warning);
}

static void apply_answer(struct naming *naming, const struct job *job)
{
	const struct op_warnings filter = { pass_on, naming };

	naming->applying = job->image;

	struct op_error *err =
		pp_answer_read(job->image, job->answer_size, &filter);

	op_vec_for_each(symbol, &job->image->symbols)
		symbol->classic = job->image->record->classic;
	if (err)
		job->image->remedy = "";
	if (job->fatal_signal)
		err = op_error_wrap(err, "%s", strsignal(job->fatal_signal));
	err = op_error_wrap(err, "%s has no names", job->image->record->path);
	op_warn(naming->warnings,
		op_error_advise(err, "check the file with readelf"));
}

static struct op_error *plan(struct naming *naming, struct pp_image *image)
{
	if (!image->wanted.count || image->symbols.count)
		return NULL;
	OP_TRY(pp_image_make_places(image));
	if (pp_is_generated(image->record))
		return pp_generated_name(image, naming->warnings);
	if (image->record->names &&
	    !(naming->search && naming->search->from_files))
		return pp_saved_name(image, naming->search);
	if (source_of(image->record))
		return op_vec_push(&naming->jobs,
				   (struct job){ .image = image }) ?
			       NULL :
			       op_error_nomem();

	struct op_error *why = explain_sourceless(image->record);
	if (why)
		image->remedy = "";
	op_warn(naming->warnings, why);
	return NULL;
}

/* What killed a worker may be in the DWARF or the debug file alone. */
static struct op_error *retry_without_debug(const struct naming *naming,
					    struct job *job)
{
	if (!job->fatal_signal || !naming->search)
		return NULL;

	struct pp_search search = *naming->search;
	struct job again = { .image = job->image };
	struct naming alone = { .search = &search, .jobs = { &again, 1, 1 } };

	search.no_debug = true;
	free(OP_MOVE(job->image->strings));
	OP_TRY(pp_jobs_run(&(struct pp_jobs){ .count = 1,
					      .work = read_image,
					      .done = keep_answer,
					      .context = &alone }));
	if (!again.fatal_signal)
		op_warn(naming->warnings,
			op_error_new(
				0, "check it with readelf --debug-dump",
				"passed over the debug information of %s: %s",
				job->image->record->path,
				strsignal(job->fatal_signal)));
	*job = again;
	return NULL;
}

static struct op_error *name_all(struct naming *naming,
				 struct pp_image *const *images, size_t count)
{
	for (size_t i = 0; i < count; i++)
		OP_TRY(plan(naming, images[i]));

	struct pp_jobs jobs = { .count = naming->jobs.count,
				.work = read_image,
				.done = keep_answer,
				.context = naming };
	OP_TRY(pp_kernel_places_list(images, count, naming->search,
				     pp_kernel_file_needed(naming->search)));
	pp_debuginfod_prepare();
	OP_TRY(pp_jobs_run(&jobs));
	op_vec_for_each(job, &naming->jobs) {
		OP_TRY(retry_without_debug(naming, job));
		apply_answer(naming, job);
	}
	return NULL;
}

struct op_error *pp_name_images(struct pp_image *const *images, size_t count,
				const struct pp_search *search,
				const struct op_warnings *warnings)
{
	struct naming naming = { .search = search, .warnings = warnings };
	struct op_error *err = name_all(&naming, images, count);

	op_warn(warnings, pp_kernel_gaps_sum(&naming.gaps, PP_NEED_LINES));
	op_vec_release(&naming.jobs);
	return err;
}
