/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/classic/classic.h"

#include <errno.h>
#include <string.h>

#include "libdb/classic/describe.h"
#include "libdb/classic/stats.h"
#include "libdb/fields.h"
#include "libop/layout.h"
#include "libutil/file.h"
#include "libutil/text.h"

#define LEFT_OUT "what it held is left out"

struct odb_classic_group {
	struct odb_classic_source source;
	struct odb_group group;
	struct odb_bytes entries;
};

struct loader {
	const char *path;
	const struct op_warnings *warnings;
	struct odb_classic *classic;
	struct odb_describer describer;
	const struct odb_classic_layout *abi; /* or NULL */
	struct odb_ledger ledger;
};

static const char *const tops[] = { "{root}", "{kern}" };

static bool has(const char *dir, const char *name)
{
	OP_AUTO(free) char *path = op_format("%s/%s", dir, name);

	return path && access(path, F_OK) == 0;
}

bool odb_classic_exists(const char *path)
{
	return has(path, tops[0]) || has(path, tops[1]);
}

static void release_group(struct odb_classic_group *group)
{
	free(group->source.path);
	free(group->source.words);
	odb_bytes_release(&group->entries);
}
OP_DEFINE_AUTO_VALUE(struct odb_classic_group, release_group)

/* False without memory. */
static bool keep_counts(struct loader *loader, const struct op_tally *counts,
			struct odb_classic_group *group)
{
	OP_AUTO(free) struct op_count *sorted = op_tally_sorted(counts);
	if (!sorted)
		return false;

	odb_entries_add(&group->entries, sorted, counts->count);
	if (group->group.kind == ODB_SAMPLES)
		op_tally_for_each(at, counts)
			loader->ledger.stored = op_add_saturating(
				loader->ledger.stored, at->count);
	return !group->entries.failed;
}

static struct op_error *read_source(const struct loader *loader,
				    struct odb_classic_source *source,
				    struct odb_classic_file *file)
{
	if (!odb_classic_name_parse(source->words, &source->name))
		return op_error_new(0, NULL,
				    "%s is not named like a sample file",
				    source->path);
	OP_TRY(odb_classic_file_read(source->path, loader->abi, file));
	memcpy(source->header, file->header, sizeof(source->header));
	op_warn(loader->warnings, odb_classic_file_fault(file, source->path));
	return NULL;
}

static struct op_error *load_file(struct loader *loader, const char *path)
{
	OP_AUTO(odb_classic_file_release) struct odb_classic_file file = { 0 };
	OP_AUTO(release_group)
	struct odb_classic_group new = {
		.source.path = strdup(path),
		.source.words = strdup(path + strlen(loader->path) + 1),
	};
	if (!new.source.path || !new.source.words)
		return op_error_nomem();

	OP_TRY(read_source(loader, &new.source, &file));
	if (!file.counts.count)
		return NULL;
	if (!odb_describe_own(&loader->describer, &new.source, &new.group) ||
	    !keep_counts(loader, &file.counts, &new) ||
	    !op_vec_push(&loader->classic->groups, new))
		return op_error_nomem();
	new = (struct odb_classic_group){ 0 };
	return NULL;
}

static struct op_error *load_entry(struct loader *loader, const FTSENT *entry)
{
	if (entry->fts_errno == ENOENT)
		return NULL;
	if (entry->fts_errno)
		return op_error_new(entry->fts_errno, NULL, "cannot read %s",
				    entry->fts_path);
	if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP ||
	    op_has_suffix(entry->fts_name, ".jo"))
		return NULL;
	return load_file(loader, entry->fts_path);
}

static struct op_error *load_tree(struct loader *loader, const char *name)
{
	OP_AUTO(free) char *top = op_format("%s/%s", loader->path, name);
	OP_AUTO(fts_close) FTS *tree = top ? op_tree_open(top) : NULL;
	if (!tree)
		return op_error_nomem();

	for (FTSENT *entry; (entry = fts_read(tree));) {
		struct op_error *err = load_entry(loader, entry);

		/* These are no fault of the file. */
		if (err && (err->code == ENOMEM || err->code == EMFILE ||
			    err->code == ENFILE))
			return err;
		op_warn(loader->warnings, op_error_advise(err, LEFT_OUT));
	}
	return NULL;
}

/* False without memory. */
static bool note_losses(struct loader *loader)
{
	struct odb_catalog *catalog = loader->describer.catalog;
	const struct odb_label throttled = { ODB_LABEL_THROTTLED, "yes" };

	loader->ledger.taken = loader->ledger.stored;
	bool was_throttled = odb_classic_stats_read(
		loader->path, &loader->ledger, loader->warnings);
	odb_ledger_add(&catalog->tables.ledger, &loader->ledger);
	if (!was_throttled)
		return true;

	void *label = odb_record_copy(ODB_KIND_LABELS, &throttled);
	return label && odb_catalog_take(catalog, ODB_KIND_LABELS, label);
}

static struct op_error *load(struct loader *loader)
{
	struct odb_describer *describer = &loader->describer;
	struct odb_classic *classic = loader->classic;

	for (size_t i = 0; i < OP_COUNT(tops); i++)
		OP_TRY(load_tree(loader, tops[i]));
	op_vec_for_each(at, &classic->groups)
		if (!odb_describe_others(describer, &at->source, &at->group))
			return op_error_nomem();
	if (classic->groups.count &&
	    !odb_describe_machine(describer, &classic->groups.at[0].source))
		return op_error_nomem();
	return note_losses(loader) ? NULL : op_error_nomem();
}

static bool read_abi(const struct loader *loader,
		     struct odb_classic_layout *abi)
{
	OP_AUTO(free)
	char *path = op_format("%s/../../" ODB_CLASSIC_ABI_FILE, loader->path);
	struct op_error *err = path ? odb_classic_layout_read(path, abi) :
				      op_error_nomem();

	if (!err)
		return true;
	op_warn(err->code == ENOENT ? NULL : loader->warnings, err);
	return false;
}

struct op_error *odb_classic_load(const char *path,
				  const struct odb_classic_layout *abi,
				  const struct op_warnings *warnings,
				  struct odb_catalog *catalog,
				  struct odb_classic *classic)
{
	struct odb_classic_layout own_abi;
	struct loader loader = {
		.path = path,
		.warnings = warnings,
		.classic = classic,
		.abi = abi,
		.describer.catalog = catalog,
		.describer.by_operf = has(path, "../../" OP_OPERF_LOG) &&
				      !has(path, "../../" OP_DAEMON_LOG),
	};

	if (!abi && read_abi(&loader, &own_abi))
		loader.abi = &own_abi;

	struct op_error *err = load(&loader);
	odb_describer_release(&loader.describer);
	return err;
}

struct op_error *odb_classic_scan(const struct odb_classic *classic,
				  const struct odb_scan *scan)
{
	if (scan->since_ms)
		return NULL;
	op_vec_for_each(at, &classic->groups) {
		struct odb_group group = at->group;

		group.classic_file = at->source.path;
		group.entries = odb_entries_of(
			odb_cursor_of(at->entries.at, at->entries.count));
		if (scan->kinds >> group.kind & 1)
			OP_TRY(scan->visit(scan->context, &group));
	}
	return NULL;
}

void odb_classic_release(struct odb_classic *classic)
{
	op_vec_for_each(group, &classic->groups)
		release_group(group);
	op_vec_release(&classic->groups);
}
