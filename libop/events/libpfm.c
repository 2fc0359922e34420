/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The names in the CPU makers' manuals, from libpfm4. Its tables take
 * milliseconds to load, so that is put off until a name needs them.
 */
#include "libop/events/source.h"

#ifdef HAVE_PERFMON_PFMLIB_PERF_EVENT_H
#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>
#include <string.h>

#include "libutil/text.h"

/* The library may know more of them than its header did. */
#define PMU_IDS (4 * PFM_PMU_MAX)
#define FUNCTION(name) __typeof__(pfm_##name) *name
#define BIND(name) (pfm.name = dlsym(library, "pfm_" #name))

static struct {
	FUNCTION(initialize);
	FUNCTION(strerror);
	FUNCTION(get_pmu_info);
	FUNCTION(get_event_next);
	FUNCTION(get_event_info);
	FUNCTION(get_event_attr_info);
	FUNCTION(get_os_event_encoding);
	bool tried, ready;
	pfm_pmu_info_t cores[OP_EVENT_PMUS_MAX];
	size_t core_count;
} pfm;

struct masks {
	struct op_event_mask *at;
	size_t count, room;
};

static void load(void)
{
	if (pfm.tried)
		return;
	pfm.tried = true;

	void *library = dlopen("libpfm.so.4", RTLD_NOW);
	if (!library || !BIND(initialize) || !BIND(strerror) ||
	    !BIND(get_pmu_info) || !BIND(get_event_next) ||
	    !BIND(get_event_info) || !BIND(get_event_attr_info) ||
	    !BIND(get_os_event_encoding) || pfm.initialize() != PFM_SUCCESS)
		return;
	pfm.ready = true;
	for (int id = 0; id < PMU_IDS; id++) {
		pfm_pmu_info_t info = { .size = sizeof(info) };

		if (pfm.get_pmu_info(id, &info) == PFM_SUCCESS &&
		    info.is_present && info.type == PFM_PMU_TYPE_CORE &&
		    pfm.core_count < OP_EVENT_PMUS_MAX)
			pfm.cores[pfm.core_count++] = info;
	}
}

static bool read_event(int index, pfm_event_info_t *info)
{
	*info = (pfm_event_info_t){ .size = sizeof(*info) };
	return pfm.get_event_info(index, PFM_OS_NONE, info) == PFM_SUCCESS;
}

static bool read_masks(const pfm_event_info_t *event, struct masks *masks)
{
	for (int i = 0; i < event->nattrs; i++) {
		pfm_event_attr_info_t info = { .size = sizeof(info) };

		if (pfm.get_event_attr_info(event->idx, i, PFM_OS_NONE,
					    &info) == PFM_SUCCESS &&
		    info.type == PFM_ATTR_UMASK &&
		    !op_vec_push(masks, (struct op_event_mask){
						info.name, info.desc, info.code,
						info.is_dfl }))
			return false;
	}
	return true;
}

static bool look_up(const pfm_pmu_info_t *core, const char *name,
		    pfm_event_info_t *info)
{
	for (int i = core->first_event; i >= 0; i = pfm.get_event_next(i))
		if (read_event(i, info) &&
		    op_event_names_match(info->name, name))
			return true;
	return false;
}

/* The mask that @text names or numbers; for no text, the default. Or NULL. */
static const struct op_event_mask *pick_mask(const struct masks *masks,
					     const char *text)
{
	uint64_t code = 0;
	bool numeric = op_parse_u64(text, 0, &code);

	op_vec_for_each(mask, masks)
		if (numeric ? mask->code == code :
			      op_event_names_match(mask->name, text))
			return mask;
	op_vec_for_each(mask, masks)
		if (mask->is_default && (!*text || (numeric && !code)))
			return mask;
	return NULL;
}

static struct op_error *bad_mask(const struct masks *masks, const char *text,
				 int status)
{
	struct op_error *err =
		*text ? op_error_new(0, "give 0 as its mask",
				     "bad unit mask '%s': %s", text,
				     pfm.strerror(status)) :
			op_error_new(0, NULL, "it needs a unit mask");

	op_vec_for_each(mask, masks) {
		OP_AUTO(free)
		char *before = mask == masks->at || !err->remedy ?
				       NULL :
				       op_format("%s,", err->remedy);

		err = op_error_advise(err, "%s %s", before ?: "its masks are",
				      mask->name);
	}
	return err;
}

/* What libpfm4 is to get for a mask that is not just one of the event's. */
static void spell_mask(const char *text, char out[OP_EVENT_WORD_MAX],
		       uint64_t *code)
{
	if (!op_parse_u64(text, 0, code))
		snprintf(out, OP_EVENT_WORD_MAX, "%s", text);
	else if (*code)
		snprintf(out, OP_EVENT_WORD_MAX, "%#" PRIx64, *code);
	for (char *at = out; (at = strchr(at, ','));)
		*at = ':';
}

static int encode(const char *core, const char *name, const char *mask,
		  struct op_counter *counter)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t arg = { .attr = &attr, .size = sizeof(arg) };
	OP_AUTO(free)
	char *text =
		op_format("%s::%s%s%s", core, name, *mask ? ":" : "", mask);
	int status = text ? pfm.get_os_event_encoding(text, PFM_PLM0 | PFM_PLM3,
						      PFM_OS_PERF_EVENT, &arg) :
			    PFM_ERR_NOMEM;

	*counter = (struct op_counter){ .type = attr.type,
					.config = attr.config,
					.config1 = attr.config1,
					.config2 = attr.config2,
					.everywhere = true };
	return status;
}

/* On a hybrid CPU, a code means something else to the other kind of core. */
static void add_counter(const struct op_pmus *pmus, struct op_counter counter,
			struct op_event *event)
{
	for (size_t i = 0; i < event->counter_count; i++)
		if (event->counters[i].type == counter.type)
			return;
	if (pmus->count < 2 && !event->counter_count)
		event->counters[event->counter_count++] = counter;
	for (size_t i = 0; pmus->count > 1 && i < pmus->count; i++) {
		if (pmus->at[i].blank.type != counter.type)
			continue;
		counter.everywhere = false;
		counter.cpus = pmus->at[i].blank.cpus;
		event->counters[event->counter_count++] = counter;
	}
}

static struct op_error *find_on(const pfm_pmu_info_t *core,
				const struct op_pmus *pmus,
				const struct op_event_spec *spec,
				struct op_event *event)
{
	OP_AUTO(op_vec_release) struct masks masks = { 0 };
	char other[OP_EVENT_WORD_MAX] = "";
	struct op_counter counter;
	pfm_event_info_t info;
	uint64_t code = 0;

	if (!look_up(core, spec->name, &info))
		return NULL;
	if (!read_masks(&info, &masks))
		return op_error_nomem();

	const struct op_event_mask *mask = pick_mask(&masks, spec->mask);
	if (!mask)
		spell_mask(spec->mask, other, &code);

	int status = encode(core->name, info.name, mask ? mask->name : other,
			    &counter);
	if (status != PFM_SUCCESS)
		return bad_mask(&masks, spec->mask, status);
	if (!event->counter_count) {
		event->code = info.code;
		event->unit_mask = mask ? mask->code : code;
		snprintf(event->description, sizeof(event->description), "%s",
			 info.desc);
		snprintf(event->unit_mask_text, sizeof(event->unit_mask_text),
			 "%s", mask ? mask->description : other);
	}
	add_counter(pmus, counter, event);
	return NULL;
}

static struct op_error *find(const struct op_pmus *pmus,
			     const struct op_event_spec *spec,
			     struct op_event *event)
{
	OP_AUTO(op_error_free) struct op_error *first = NULL;
	struct op_event_spec split = *spec;
	char *dot = strchr(split.name, '.');

	/* The manuals write NAME.MASK. */
	if (dot && op_event_mask_is_plain(spec, 0)) {
		*dot = '\0';
		snprintf(split.mask, sizeof(split.mask), "%s",
			 spec->name + (dot - split.name) + 1);
	}
	load();
	for (size_t i = 0; i < pfm.core_count; i++) {
		struct op_error *err =
			find_on(&pfm.cores[i], pmus, &split, event);

		if (first)
			op_error_free(err);
		else
			first = err;
	}
	return event->counter_count ? NULL : OP_MOVE(first);
}

static struct op_error *list_event(int index, op_event_visitor *visit,
				   void *context)
{
	OP_AUTO(op_vec_release) struct masks masks = { 0 };
	pfm_event_info_t event;

	if (!read_event(index, &event))
		return NULL;
	if (!read_masks(&event, &masks))
		return op_error_nomem();

	const struct op_event_info info = {
		.name = event.name,
		.description = event.desc,
		.source = "libpfm4",
		.code = event.code,
		.least_period = op_event_least_period(event.name),
		.masks = masks.at,
		.mask_count = masks.count,
	};
	return visit(context, &info);
}

static struct op_error *list_core(const pfm_pmu_info_t *core,
				  op_event_visitor *visit, void *context)
{
	for (int i = core->first_event; i >= 0; i = pfm.get_event_next(i))
		OP_TRY(list_event(i, visit, context));
	return NULL;
}

static struct op_error *list(const struct op_pmus *pmus,
			     op_event_visitor *visit, void *context)
{
	(void)pmus;
	load();
	for (size_t core = 0; core < pfm.core_count; core++)
		OP_TRY(list_core(&pfm.cores[core], visit, context));
	return NULL;
}

const struct op_event_source op_libpfm_events = { find, list };

/* The next table from *@id on that is of a CPU core, present or not. */
static bool next_model(int *id, pfm_pmu_info_t *info)
{
	load();
	while (pfm.ready && *id < PMU_IDS) {
		*info = (pfm_pmu_info_t){ .size = sizeof(*info) };
		if (pfm.get_pmu_info((*id)++, info) == PFM_SUCCESS &&
		    info->type == PFM_PMU_TYPE_CORE && info->first_event >= 0)
			return true;
	}
	return false;
}

/* By its name, or by the words after the maker's in "Intel Ivy Bridge". */
static bool is_model(const pfm_pmu_info_t *info, const char *type)
{
	const char *words = strchrnul(info->desc, ' ');

	if (op_event_names_match(info->name, type))
		return true;
	for (type = op_base_name(type); *words; words++)
		if (*words != ' ' &&
		    op_event_fold(*words) != op_event_fold(*type++))
			return false;
	return !*type && strchr(info->desc, ' ');
}

struct op_error *op_event_model_find(const char *type, const char **name,
				     const char **label)
{
	OP_AUTO(free) char *known = NULL;
	pfm_pmu_info_t info;

	for (int id = 0; next_model(&id, &info);) {
		if (is_model(&info, type)) {
			*name = info.name;
			*label = info.desc;
			return NULL;
		}

		OP_AUTO(free) char *before = known;
		known = op_format("%s %s", before ?: "libpfm4 has", info.name);
	}
	return op_error_new(0, known ?: "install libpfm4",
			    "no table of events for CPU type '%s'", type);
}

struct op_error *op_events_visit_model(const char *name,
				       op_event_visitor *visit, void *context)
{
	pfm_pmu_info_t info;

	for (int id = 0; next_model(&id, &info);)
		if (strcmp(info.name, name) == 0)
			return list_core(&info, visit, context);
	return NULL;
}
#else
struct op_error *op_event_model_find(const char *type, const char **name,
				     const char **label)
{
	*name = *label = NULL;
	return op_error_new(0, "build oprofile-ng with libpfm4",
			    "no table of events for CPU type '%s'", type);
}

struct op_error *op_events_visit_model(const char *name,
				       op_event_visitor *visit, void *context)
{
	(void)name, (void)visit, (void)context;
	return NULL;
}
#endif
