/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Folded stacks, for flame graphs. Texts are compared once, to rank them; then
 * lines are merged and sorted as a tree of those ranks.
 */
#include <inttypes.h>
#include <string.h>

#include "libutil/text.h"
#include "pp/format/format.h"
#include "pp/format/utf8.h"
#include "pp/model/load.h"
#include "pp/model/paths.h"

struct word {
	char *text; /* escaped */
	size_t size;
	size_t asked; /* in which place it was added */
};

/* Node 0 is above the outermost functions. */
struct node {
	uint32_t parent, word;
};

/* A difference has two. */
struct side {
	const struct pp_profile *profile;
	struct pp_paths paths;
	size_t first_word; /* of its functions, and then of its images */
	uint32_t *nodes; /* by path */
	struct op_tally lines; /* by application's word and place of the node */
	uint64_t total;
};

struct folding {
	const struct pp_view *view;
	OP_VEC(struct side) sides;
	OP_VEC(struct word) words;
	uint32_t *ranks; /* the first word of equal text, by place of asking */
	OP_VEC(struct node) nodes;
	struct op_tally edges; /* nodes, by parent and word */
	uint32_t *places, *by_place; /* of the nodes, in depth-first order */
	OP_VEC(uint32_t) line; /* its words, from the innermost */
};

/* Readers split at ';', trim a line, and take its last numbers as counts. */
static bool is_syntax(const char *name, const char *at)
{
	return *at == ';' ||
	       (*at == ' ' &&
		(at == name || !at[1 + strspn(at + 1, "0123456789.")]));
}

static bool add_word(struct folding *folding, const char *name)
{
	struct word word = { .text = malloc(4 * strlen(name) + 2),
			     .asked = folding->words.count };
	if (!word.text)
		return false;

	char *to = word.text;
	for (const char *at = name[0] ? name : "?"; *at;) {
		size_t size = is_syntax(name, at) ? 0 :
						    pp_utf8_printable_size(at);

		if (size)
			to = mempcpy(to, at, size);
		else
			to += sprintf(to, PP_BYTE_ESCAPE, (unsigned char)*at);
		at += size ?: 1;
	}
	*to = '\0';
	word.size = to - word.text;
	if (op_vec_push(&folding->words, word))
		return true;
	free(word.text);
	return false;
}

static int by_text(const void *a, const void *b)
{
	return strcmp(((const struct word *)a)->text,
		      ((const struct word *)b)->text);
}

static bool rank_words(struct folding *folding)
{
	bool whole = folding->view->long_filenames;

	op_vec_for_each(side, &folding->sides) {
		side->first_word = folding->words.count;
		op_vec_for_each(function, &side->paths.functions)
			if (!add_word(folding, function->name))
				return false;
		op_vec_for_each(image, &side->profile->images)
			if (!add_word(folding, pp_image_name(*image, whole)))
				return false;
	}
	op_vec_sort(&folding->words, by_text);
	folding->ranks = calloc(folding->words.count + 1, sizeof(uint32_t));
	if (!folding->ranks)
		return false;

	const struct word *words = folding->words.at;
	for (size_t i = 0, first = 0; i < folding->words.count; i++) {
		if (by_text(&words[first], &words[i]))
			first = i;
		folding->ranks[words[i].asked] = first;
	}
	return true;
}

static bool merge_paths(struct folding *folding, struct side *side)
{
	side->nodes = calloc(side->paths.paths.count + 1, sizeof(uint32_t));
	if (!side->nodes)
		return false;
	for (size_t i = 0; i < side->paths.paths.count; i++) {
		const struct pp_path *path = &side->paths.paths.at[i];
		struct node node = {
			side->nodes[path->parent],
			folding->ranks[side->first_word + path->function]
		};
		uint64_t key = (uint64_t)node.parent << 32 | node.word;
		uint32_t known = op_tally_get(&folding->edges, key);

		side->nodes[i + 1] = known ?: folding->nodes.count;
		if (!known && (!op_tally_add(&folding->edges, key,
					     folding->nodes.count) ||
			       !op_vec_push(&folding->nodes, node)))
			return false;
	}
	return true;
}

/* Sorted edges give each node's children in order, after its own edge. */
static bool place_nodes(struct folding *folding)
{
	size_t count = folding->nodes.count;
	OP_AUTO(free) struct op_count *edges = op_tally_sorted(&folding->edges);
	OP_AUTO(free) uint32_t *below = calloc(count, sizeof(*below));

	folding->places = calloc(count, sizeof(uint32_t));
	folding->by_place = calloc(count, sizeof(uint32_t));
	if (!edges || !below || !folding->places || !folding->by_place)
		return false;
	for (size_t i = count; i-- > 1;)
		below[folding->nodes.at[i].parent] += below[i] + 1;
	for (uint32_t i = 0, next = 1; i < folding->edges.count; i++) {
		uint32_t parent = edges[i].key >> 32, node = edges[i].count;

		if (i && parent != edges[i - 1].key >> 32)
			next = folding->places[parent] + 1;
		folding->places[node] = next;
		folding->by_place[next] = node;
		next += below[node] + 1;
	}
	return true;
}

static bool count_lines(const struct folding *folding, struct side *side)
{
	const uint32_t *images =
		folding->ranks + side->first_word + side->paths.functions.count;

	op_vec_for_each(count, &side->paths.counts) {
		const struct pp_stack *stack = count->stack;
		uint64_t key = (uint64_t)images[stack->application->index]
				       << 32 |
			       folding->places[side->nodes[count->path]];

		side->total = op_add_saturating(side->total, stack->count);
		if (!op_tally_add(&side->lines, key, stack->count))
			return false;
	}
	return true;
}

static bool fold(struct folding *folding)
{
	if (!rank_words(folding) ||
	    !op_vec_push(&folding->nodes, (struct node){ 0 }))
		return false;
	op_vec_for_each(side, &folding->sides)
		if (!merge_paths(folding, side))
			return false;
	if (!place_nodes(folding))
		return false;
	op_vec_for_each(side, &folding->sides)
		if (!count_lines(folding, side))
			return false;
	return true;
}

static bool reaches_threshold(const struct folding *folding, uint64_t key)
{
	op_vec_for_each(side, &folding->sides)
		if (pp_percent(op_tally_get(&side->lines, key), side->total) >=
		    folding->view->threshold)
			return true;
	return false;
}

static bool print_line(FILE *out, struct folding *folding, uint64_t key)
{
	for (uint32_t at = folding->by_place[(uint32_t)key]; at;
	     at = folding->nodes.at[at].parent)
		if (!op_vec_push(&folding->line, folding->nodes.at[at].word))
			return false;
	fputs(folding->words.at[key >> 32].text, out);
	while (folding->line.count) {
		uint32_t rank = folding->line.at[--folding->line.count];
		const struct word *word = &folding->words.at[rank];

		putc_unlocked(';', out);
		fwrite_unlocked(word->text, 1, word->size, out);
	}
	op_vec_for_each(side, &folding->sides)
		fprintf(out, " %" PRIu64, op_tally_get(&side->lines, key));
	putc('\n', out);
	return true;
}

static bool print_lines(FILE *out, struct folding *folding)
{
	OP_AUTO(op_tally_release) struct op_tally shown = { 0 };

	op_vec_for_each(side, &folding->sides)
		op_tally_for_each(line, &side->lines)
			if (reaches_threshold(folding, line->key) &&
			    !op_tally_add(&shown, line->key, 1))
				return false;

	OP_AUTO(free) struct op_count *sorted = op_tally_sorted(&shown);
	for (size_t i = 0; sorted && i < shown.count; i++)
		if (!print_line(out, folding, sorted[i].key))
			return false;
	return sorted;
}

static void release_folding(struct folding *folding)
{
	op_vec_for_each(side, &folding->sides) {
		pp_paths_release(&side->paths);
		free(side->nodes);
		op_tally_release(&side->lines);
	}
	op_vec_for_each(word, &folding->words)
		free(word->text);
	op_vec_release(&folding->sides);
	op_vec_release(&folding->words);
	op_vec_release(&folding->nodes);
	op_vec_release(&folding->line);
	op_tally_release(&folding->edges);
	free(folding->ranks);
	free(folding->places);
	free(folding->by_place);
}
OP_DEFINE_AUTO_VALUE(struct folding, release_folding)

static struct op_error *write_folded(FILE *out, const struct pp_report *report)
{
	OP_AUTO(release_folding)
	struct folding folding = { .view = report->view };
	const struct pp_profile *profiles[] = { report->baseline,
						report->profile };

	for (size_t i = !report->baseline; i < OP_COUNT(profiles); i++)
		if (!op_vec_push(&folding.sides,
				 (struct side){ .profile = profiles[i] }))
			return op_error_nomem();
	op_vec_for_each(side, &folding.sides)
		OP_TRY(pp_paths_build(side->profile, report->view,
				      &side->paths));
	return fold(&folding) && print_lines(out, &folding) ? NULL :
							      op_error_nomem();
}

const struct pp_format pp_format_folded = { .name = "folded",
					    .needs = PP_NEED_STACKS |
						     PP_NEED_WALL_TIME,
					    .compares = true,
					    .one_event = true,
					    .write = write_folded };
