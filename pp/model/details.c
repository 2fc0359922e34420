/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/model/details.h"

/* The samples of one row, at one place, in one column. */
struct hit {
	struct pp_row *row;
	const struct pp_place *place;
	struct pp_cell cell;
};

struct collector {
	struct op_map rows; /* by application and symbol */
	OP_VEC(struct hit) hits;
};

static void release_collector(struct collector *collector)
{
	op_map_release(&collector->rows, NULL);
	op_vec_release(&collector->hits);
}
OP_DEFINE_AUTO_VALUE(struct collector, release_collector)

static bool collect(struct collector *collector, const struct pp_slice *slice)
{
	op_tally_for_each(count, &slice->counts) {
		const struct pp_place *place =
			pp_image_place(slice->image, count->key);
		const void *key[] = {
			slice->application,
			&slice->image->symbols.at[place->symbol]
		};
		struct hit hit = { op_map_get(&collector->rows, key,
					      sizeof(key)),
				   place,
				   { slice->column->index, count->count } };

		if (hit.row && !op_vec_push(&collector->hits, hit))
			return false;
	}
	return true;
}

static int by_place(const void *left, const void *right)
{
	const struct hit *a = left, *b = right;

	return OP_COMPARE(a->row, b->row)				?:
		       OP_COMPARE(a->place->address, b->place->address) ?:
		       OP_COMPARE(a->place->offset, b->place->offset)	?:
		       OP_COMPARE(a->cell.column, b->cell.column);
}

static bool add_hit(const struct hit *hit)
{
	struct pp_rows *children = &hit->row->children;
	struct pp_row child = { .application = hit->row->application,
				.image = hit->row->image,
				.symbol = hit->row->symbol,
				.place = hit->place };
	bool known = children->count &&
		     children->at[children->count - 1].place == hit->place;

	/* Most have one place, and a row is large. */
	return op_vec_reserve_exact(children, 1) &&
	       (known || op_vec_push(children, child)) &&
	       pp_cells_add(&children->at[children->count - 1].cells,
			    hit->cell.column, hit->cell.count);
}

struct op_error *pp_details_add(const struct pp_profile *profile,
				struct pp_rows *rows)
{
	OP_AUTO(release_collector) struct collector collector = { 0 };

	op_vec_for_each(row, rows) {
		const void *key[] = { row->application, row->symbol };

		if (!op_map_put(&collector.rows, key, sizeof(key), row))
			return op_error_nomem();
	}
	op_vec_for_each(slice, &profile->slices)
		if (!collect(&collector, *slice))
			return op_error_nomem();
	op_vec_sort(&collector.hits, by_place);
	op_vec_for_each(hit, &collector.hits)
		if (!add_hit(hit))
			return op_error_nomem();
	return NULL;
}
