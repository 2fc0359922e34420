/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * pprof's gzipped protocol buffer. Messages that follow each other merge, so
 * each item is written as a profile of its own when it is first needed.
 */
#include <inttypes.h>
#include <string.h>

#include "libutil/clock.h"
#include "libutil/text.h"
#include "pp/format/export.h"
#include "pp/format/format.h"
#include "pp/format/gzip.h"
#include "pp/format/pprof.pb-c.h"
#include "pp/model/load.h"

#define MAPPING_SIZE (UINT64_C(1) << 40)
#define MAIN_MAPPING 1

/* Each event has these values. */
enum {
	SAMPLES,
	AMOUNT,
	MEASURES
};

struct writer {
	ProtobufCBuffer buffer; /* first, so that append() finds the rest */
	struct pp_gzip *gzip;
	const struct pp_report *report;
	bool failed; /* for lack of memory */
	struct pp_texts texts;
	struct op_map mappings, locations, functions; /* their ids */
	OP_VEC(const struct pp_column *) events; /* a column of each */
	OP_VEC(size_t) event_of; /* by column */
	/* The sample and the location in hand: */
	OP_VEC(int64_t) values;
	OP_VEC(uint64_t) stack;
	struct pp_steps steps;
};

/* A difference has two. */
struct side {
	const struct pp_profile *profile;
	bool is_baseline;
	struct pp_paths paths;
	uint64_t *locations; /* by node; 0 until it is needed */
};

static void append(ProtobufCBuffer *buffer, size_t size, const uint8_t *bytes)
{
	pp_gzip_write(((struct writer *)buffer)->gzip, bytes, size);
}

/* A message of @type with the given fields. */
#define MESSAGE(type, descriptor, ...) \
	(&(type){ .base = PROTOBUF_C_MESSAGE_INIT(&(descriptor)), __VA_ARGS__ })

#define WRITE(writer, ...)                                                 \
	pprof__profile__pack_to_buffer(MESSAGE(Pprof__Profile,             \
					       pprof__profile__descriptor, \
					       __VA_ARGS__),               \
				       &(writer)->buffer)

static int64_t text(struct writer *writer, const char *string)
{
	return pp_texts_number(&writer->texts, string ?: "");
}

/* Set *@id to that of @key among @ids. True if it has had none so far. */
static bool is_new(struct writer *writer, struct op_map *ids, const void *key,
		   size_t size, uint64_t *id)
{
	uint64_t *known = op_map_ensure(ids, key, size, sizeof(*known));
	bool fresh = known && !*known;

	if (fresh)
		*known = ids->count;
	writer->failed |= !known;
	*id = known ? *known : 0;
	return fresh;
}

/*
 * No load address is stored, so images are put apart. The main program stays
 * where it was linked: go tool pprof can disassemble it nowhere else.
 */
static uint64_t mapping_start(const struct pp_image *image, uint64_t id)
{
	const struct pp_place *place = image->places.at;
	bool linked = id == MAIN_MAPPING && image->places.count &&
		      image->record->kind == ODB_IMAGE_FILE &&
		      place->address - place->offset < MAPPING_SIZE;

	return linked ? place->address - place->offset : id * MAPPING_SIZE;
}

static uint64_t mapping_of(struct writer *writer, const struct pp_image *image)
{
	const struct op_identity *identity = &image->record->identity;
	bool lines = writer->report->view->lines;
	char build_id[2 * OP_BUILD_ID_MAX + 1];
	uintptr_t key = (uintptr_t)image;
	uint64_t id;

	if (!is_new(writer, &writer->mappings, &key, sizeof(key), &id))
		return id;
	op_hex(build_id, identity->build_id, identity->build_id_size);

	Pprof__Mapping *mapping = MESSAGE(
		Pprof__Mapping, pprof__mapping__descriptor, .id = id,
		.start = mapping_start(image, id),
		.end = (id + 1) * MAPPING_SIZE - 1,
		.path_text = text(writer, pp_image_name(image, true)),
		.build_id_text = text(writer, build_id), .with_functions = true,
		.with_files = lines, .with_lines = lines);
	WRITE(writer, .n_mappings = 1, .mappings = &mapping);
	return id;
}

/* A line has no file of its own, so a function is written for each file. */
static uint64_t function_of(struct writer *writer, const struct pp_step *step)
{
	const struct pp_symbol *symbol = step->function->symbol;
	const char *name = step->function->name, *file = step->location.file;
	uint64_t key[] = { (uintptr_t)symbol, text(writer, file) }, id;

	if (!is_new(writer, &writer->functions, key, sizeof(key), &id))
		return id;

	Pprof__Function *function = MESSAGE(
		Pprof__Function, pprof__function__descriptor, .id = id,
		.name_text = text(writer, name), .file_text = (int64_t)key[1]);
	/* Where the two names are equal, pprof would rewrite them. */
	if (pp_function_is_named(step->function) &&
	    strcmp(symbol->name, name) != 0)
		function->mangled_text = text(writer, symbol->name);
	if (file && op_text_equal(file, symbol->location.file))
		function->first_line = symbol->location.line;
	WRITE(writer, .n_functions = 1, .functions = &function);
	return id;
}

static bool write_location(struct writer *writer, Pprof__Location *location)
{
	size_t count = writer->steps.count;
	OP_AUTO(free) Pprof__Line *lines = calloc(count, sizeof(*lines));
	OP_AUTO(free) Pprof__Line **list = calloc(count, sizeof(Pprof__Line *));
	if (!lines || !list)
		return false;

	for (size_t i = 0; i < count; i++) {
		const struct pp_step *step = &writer->steps.at[i];

		list[i] = &lines[i];
		pprof__line__init(list[i]);
		lines[i].function_id = function_of(writer, step);
		lines[i].number = step->location.line;
	}
	location->n_lines = count;
	location->lines = list;
	WRITE(writer, .n_locations = 1, .locations = &location);
	return true;
}

static uint64_t location_of(struct writer *writer, const struct side *side,
			    uint32_t node)
{
	const struct pp_frame *frame =
		&side->profile->stacks.frames.at[node - 1];
	const struct pp_place *place = frame->image ? pp_frame_place(frame) :
						      NULL;
	Pprof__Location location = PPROF__LOCATION__INIT;
	uintptr_t key = (uintptr_t)place;

	if (!is_new(writer, &writer->locations, &key, sizeof(key),
		    &location.id))
		return location.id;
	if (place) {
		location.mapping_id = mapping_of(writer, frame->image);
		location.address =
			mapping_start(frame->image, location.mapping_id) +
			place->offset % MAPPING_SIZE;
	}
	writer->steps.count = 0;
	writer->failed |= !pp_steps_add(&writer->steps, side->profile,
					&side->paths, node) ||
			  !write_location(writer, &location);
	return location.id;
}

static void locate_stack(struct writer *writer, const struct side *side,
			 uint32_t node)
{
	writer->stack.count = 0;
	for (; node; node = side->profile->stacks.frames.at[node - 1].parent) {
		if (!side->locations[node])
			side->locations[node] = location_of(writer, side, node);
		writer->failed |=
			!op_vec_push(&writer->stack, side->locations[node]);
	}
}

struct labels {
	Pprof__Label at[5], *list[5];
	size_t count;
};

static void add_label(struct writer *writer, struct labels *labels,
		      const char *key, const char *value)
{
	Pprof__Label *label = &labels->at[labels->count];

	pprof__label__init(label);
	label->key_text = text(writer, key);
	label->value_text = text(writer, value);
	labels->list[labels->count++] = label;
}

/* As text, since pprof drops a numeric label that is 0. */
static void add_number(struct writer *writer, struct labels *labels,
		       const char *key, uint64_t value)
{
	char digits[PP_LABEL_SIZE];

	if (value == PP_ALL)
		return;
	snprintf(digits, sizeof(digits), "%" PRIu64, value);
	add_label(writer, labels, key, digits);
}

static void label_stack(struct writer *writer, const struct side *side,
			const struct pp_stack *stack, struct labels *labels)
{
	add_label(writer, labels, "application",
		  pp_image_name(stack->application,
				writer->report->view->long_filenames));
	add_number(writer, labels, "tgid", stack->column->tgid);
	add_number(writer, labels, "tid", stack->column->tid);
	add_number(writer, labels, "cpu", stack->column->cpu);
	/* With negative values, this is how pprof itself keeps a difference. */
	if (side->is_baseline)
		add_label(writer, labels, "pprof::base", "true");
}

static void write_sample(struct writer *writer, const struct side *side,
			 const struct pp_stack *stack)
{
	int64_t *values = writer->values.at +
			  MEASURES * writer->event_of.at[stack->column->index];
	int64_t sign = side->is_baseline ? -1 : 1;
	struct labels labels = { 0 };

	locate_stack(writer, side, stack->node);
	label_stack(writer, side, stack, &labels);
	values[SAMPLES] = sign * (int64_t)OP_MIN(stack->count, INT64_MAX);
	values[AMOUNT] = sign * pp_column_amount(stack->column, stack->count);

	Pprof__Sample *sample = MESSAGE(
		Pprof__Sample, pprof__sample__descriptor,
		.n_location_ids = writer->stack.count,
		.location_ids = writer->stack.at,
		.n_values = writer->values.count, .values = writer->values.at,
		.n_labels = labels.count, .labels = labels.list);
	WRITE(writer, .n_samples = 1, .samples = &sample);
	values[SAMPLES] = values[AMOUNT] = 0;
}

/* pprof takes the first mapping for the program: let it be the busiest. */
static void write_main_mapping(struct writer *writer, const struct side *side)
{
	const struct pp_image *busiest = NULL, *last = NULL;
	uint64_t most = 0, sum = 0;

	op_vec_for_each(count, &side->paths.counts) {
		const struct pp_stack *stack = count->stack;

		sum = op_add_saturating(stack->application == last ? sum : 0,
					stack->count);
		last = stack->application;
		if (sum > most) {
			most = sum;
			busiest = last;
		}
	}
	if (busiest)
		mapping_of(writer, busiest);
}

static void release_side(struct side *side)
{
	pp_paths_release(&side->paths);
	free(side->locations);
}
OP_DEFINE_AUTO_VALUE(struct side, release_side)

static struct op_error *write_side(struct writer *writer,
				   const struct pp_profile *profile)
{
	OP_AUTO(release_side)
	struct side side = {
		.profile = profile,
		.is_baseline = profile == writer->report->baseline,
		.locations = calloc(profile->stacks.frames.count + 1,
				    sizeof(uint64_t)),
	};
	if (!side.locations)
		return op_error_nomem();

	OP_TRY(pp_export_paths(profile, writer->report->view, &side.paths));
	write_main_mapping(writer, &side);
	op_vec_for_each(count, &side.paths.counts)
		write_sample(writer, &side, count->stack);
	return NULL;
}

static bool find_events(struct writer *writer)
{
	op_vec_for_each(column, &writer->report->profile->columns) {
		size_t i = 0;

		while (i < writer->events.count &&
		       !pp_same_event(writer->events.at[i], *column))
			i++;
		if (!op_vec_push(&writer->event_of, i) ||
		    (i == writer->events.count &&
		     !op_vec_push(&writer->events, *column)))
			return false;
	}
	while (writer->values.count < MEASURES * writer->events.count)
		if (!op_vec_push(&writer->values, 0))
			return false;
	return true;
}

/* Tools know a CPU profile by "samples" in count and "cpu" in nanoseconds. */
static void write_measures(struct writer *writer,
			   const struct pp_column *column)
{
	char label[PP_LABEL_SIZE], samples[2 * PP_LABEL_SIZE] = "samples";
	const char *name =
		pp_event_label(writer->report->profile, column, label);
	bool timed = pp_column_is_time(column);
	Pprof__Measure count = PPROF__MEASURE__INIT, amount = count;
	Pprof__Measure *list[] = { [SAMPLES] = &count, [AMOUNT] = &amount };

	if (timed && strcmp(name, "TIMER") == 0)
		name = "cpu";
	if (writer->events.count > 1)
		snprintf(samples, sizeof(samples), "%s_samples", name);
	count.name_text = text(writer, samples);
	count.unit_text = text(writer, "count");
	amount.name_text = text(writer, name);
	amount.unit_text = text(writer, timed ? "nanoseconds" : "count");
	WRITE(writer, .n_measures = MEASURES, .measures = list);
	if (column == writer->events.at[0])
		WRITE(writer, .period_measure = &amount,
		      .period = pp_column_amount(column, 1),
		      .default_measure_text = amount.name_text);
}

static void write_times(struct writer *writer)
{
	uint64_t start_ms = 0, duration_ms = 0;

	op_vec_for_each(session, &writer->report->profile->sessions) {
		op_vec_for_each(at,
				&odb_session_tables(session->db)->intervals) {
			if (!(*at)->start_ms || (*at)->end_ms < (*at)->start_ms)
				continue;
			if (!start_ms || (*at)->start_ms < start_ms)
				start_ms = (*at)->start_ms;
			duration_ms += (*at)->end_ms - (*at)->start_ms;
		}
	}
	WRITE(writer, .start_ns = (int64_t)(start_ms * OP_NS_PER_MS),
	      .duration_ns = (int64_t)(duration_ms * OP_NS_PER_MS));
}

static void release_writer(struct writer *writer)
{
	pp_gzip_free(writer->gzip);
	pp_texts_release(&writer->texts);
	op_map_release(&writer->mappings, free);
	op_map_release(&writer->locations, free);
	op_map_release(&writer->functions, free);
	op_vec_release(&writer->events);
	op_vec_release(&writer->event_of);
	op_vec_release(&writer->values);
	op_vec_release(&writer->stack);
	op_vec_release(&writer->steps);
}
OP_DEFINE_AUTO_VALUE(struct writer, release_writer)

static struct op_error *write_pprof(FILE *out, const struct pp_report *report)
{
	OP_AUTO(release_writer)
	struct writer writer = { .buffer.append = append,
				 .gzip = pp_gzip_new(out),
				 .report = report };
	if (!writer.gzip || !find_events(&writer))
		return op_error_nomem();

	text(&writer, ""); /* must be the first */
	op_vec_for_each(event, &writer.events)
		write_measures(&writer, *event);
	write_times(&writer);
	OP_TRY(write_side(&writer, report->profile));
	if (report->baseline)
		OP_TRY(write_side(&writer, report->baseline));
	if (writer.failed || writer.texts.failed)
		return op_error_nomem();
	WRITE(&writer, .n_texts = writer.texts.printable.count,
	      .texts = writer.texts.printable.at);
	pp_gzip_finish(writer.gzip);
	return NULL;
}

const struct pp_format pp_format_pprof = { .name = "pprof",
					   .needs = PP_NEED_STACKS,
					   .compares = true,
					   .all_columns = true,
					   .place_lines = true,
					   .binary = true,
					   .write = write_pprof };
