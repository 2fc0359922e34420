// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The VMA has the best answer, but its lock is busy nearly all the time in a
 * process that maps memory without pause. Then the page being executed tells
 * the inode and the offset. Putting the lookup off is no remedy: by then
 * another file may be at the address.
 */
#include <linux/hugetlb.h>
#include <linux/hugetlb_inline.h>
#include <linux/mm.h>
#include <linux/pagemap.h>
#include <linux/uaccess.h>

#include "compat/arch.h"
#include "cookie.h"
#include "locate.h"
#include "stats.h"

/* How many of a file's mappings to search for the sampled process's own. */
#define MAPPINGS_SEARCHED 64
/* How many mappings may lie between moved text and the rest of its file. */
#define NEIGHBOURS_SEARCHED 4

/* Shared anonymous memory has an inode too, but a private one. */
static bool is_image(const struct inode *inode)
{
	return S_ISREG(inode->i_mode) && !IS_PRIVATE(inode);
}

static bool is_anonymous_hugetlb(struct vm_area_struct *vma)
{
	struct dentry *dentry = vma->vm_file->f_path.dentry;

	/* A dentry without a parent cannot be renamed. */
	return is_vm_hugetlb_page(vma) && IS_ROOT(dentry) &&
	       !strcmp(dentry->d_name.name, HUGETLB_ANON_FILE);
}

static void set_file(struct op_location *at, u64 cookie, u64 offset)
{
	if (!cookie)
		return;
	at->code = OPROFILE_CODE_FILE;
	at->cookie = cookie;
	at->offset = offset;
}

static void set_vdso(struct op_location *at, const struct mm_struct *mm)
{
	at->code = OPROFILE_CODE_VDSO;
	at->offset -= op_vdso_start(mm);
}

static bool maps_image(struct vm_area_struct *vma)
{
	return vma->vm_file && is_image(file_inode(vma->vm_file)) &&
	       !is_anonymous_hugetlb(vma);
}

static struct vm_area_struct *nearest_image(struct vm_area_struct *from,
					    bool above)
{
	VMA_ITERATOR(vmi, from->vm_mm, from->vm_start);
	struct vm_area_struct *vma = vma_next(&vmi); /* @from itself */

	for (int i = 0; vma && i < NEIGHBOURS_SEARCHED; i++) {
		vma = above ? vma_next(&vmi) : vma_prev(&vmi);
		if (vma && maps_image(vma) && vma->vm_flags & VM_READ)
			return vma;
	}
	return NULL;
}

static void set_neighbour(struct op_location *at, struct vm_area_struct *vma,
			  unsigned long address)
{
	at->cookie = op_cookie_get(file_inode(vma->vm_file), vma->vm_file);
	at->neighbour_address = address;
	at->neighbour_page =
		vma->vm_pgoff + ((address - vma->vm_start) >> PAGE_SHIFT);
	if (vma->vm_flags & VM_EXEC)
		at->flags |= OPROFILE_SAMPLE_BESIDE_CODE;
}

/* Generated code lies between files: after one's data, before another's start.
 */
static void set_anonymous(struct op_location *at, struct vm_area_struct *own)
{
	struct vm_area_struct *vma = nearest_image(own, true);

	at->code = OPROFILE_CODE_ANONYMOUS;
	if (vma && vma->vm_pgoff) {
		set_neighbour(at, vma, vma->vm_start);
		return;
	}
	vma = nearest_image(own, false);
	if (vma && !(vma->vm_flags & VM_WRITE))
		set_neighbour(at, vma, vma->vm_end - PAGE_SIZE);
}

static void locate_by_vma(struct mm_struct *mm, struct op_location *at)
{
	struct vm_area_struct *vma = vma_lookup(mm, at->offset);
	struct file *file;

	mmap_assert_locked(mm);
	if (!vma)
		return;
	file = vma->vm_file;
	if (maps_image(vma))
		set_file(at, op_cookie_get(file_inode(file), file),
			 at->offset - vma->vm_start +
				 ((u64)vma->vm_pgoff << PAGE_SHIFT));
	else if (!vma_is_anonymous(vma) && vma->vm_start == op_vdso_start(mm))
		set_vdso(at, mm);
	else
		set_anonymous(at, vma);
}

/*
 * Any mapping of an inode has a file for it. That of @mm is preferred, since
 * another process may know the inode by another path.
 */
static struct file *mapped_file(struct address_space *mapping,
				const struct mm_struct *mm)
{
	struct rb_node *node = rb_first_cached(&mapping->i_mmap);
	struct file *file = NULL;

	lockdep_assert_held(&mapping->i_mmap_rwsem);
	for (int i = 0; node && i < MAPPINGS_SEARCHED; i++) {
		struct vm_area_struct *vma =
			rb_entry(node, struct vm_area_struct, shared.rb);

		if (file_inode(vma->vm_file) == mapping->host) {
			file = vma->vm_file;
			if (vma->vm_mm == mm)
				break;
		}
		node = rb_next(node);
	}
	return file;
}

/*
 * A new cookie needs a file, which a page does not lead to. The inode's list of
 * mappings does, and its lock is busy only while this very file is being mapped
 * or unmapped. A VMA keeps its file for as long as it is on that list.
 */
static u64 cookie_of_mapping(struct address_space *mapping,
			     const struct mm_struct *mm)
{
	u64 cookie = op_cookie_find(mapping->host);
	struct file *file;

	if (cookie || !down_read_trylock(&mapping->i_mmap_rwsem))
		return cookie;
	file = mapped_file(mapping, mm);
	if (file)
		cookie = op_cookie_get(mapping->host, file);
	up_read(&mapping->i_mmap_rwsem);
	return cookie;
}

static void locate_in_page(struct mm_struct *mm, struct page *page,
			   struct op_location *at)
{
	struct folio *folio = page_folio(page);
	struct address_space *mapping;

	if (folio_test_anon(folio)) {
		at->code = OPROFILE_CODE_ANONYMOUS;
		return;
	}
	/* The unit of a hugetlb folio's index depends on the kernel. */
	if (folio_test_hugetlb(folio))
		return;
	/* Truncation may detach the folio now, but inodes are freed by RCU. */
	mapping = folio_mapping(folio);
	if (!mapping || !mapping->host)
		return;
	if (is_image(mapping->host))
		set_file(at, cookie_of_mapping(mapping, mm),
			 folio_pos(folio) +
				 folio_page_idx(folio, page) * PAGE_SIZE +
				 offset_in_page(at->offset));
	else
		at->code = OPROFILE_CODE_ANONYMOUS;
}

static void locate_by_page(struct mm_struct *mm, struct op_location *at)
{
	struct page *page;
	int pages;

	op_stats_count(OP_STAT_BY_PAGE);
	at->flags |= OPROFILE_SAMPLE_MAP_BUSY;
	if (op_vdso_start(mm) &&
	    at->offset - op_vdso_start(mm) < op_vdso_bytes(mm)) {
		set_vdso(at, mm);
		return;
	}
	/* Nothing can fault, but access_ok() checks for this in an interrupt.
	 */
	pagefault_disable();
	pages = get_user_pages_fast_only(at->offset & PAGE_MASK, 1, 0, &page);
	pagefault_enable();
	if (pages == 1) {
		locate_in_page(mm, page, at);
		put_page(page);
	}
}

void op_locate(struct mm_struct *mm, struct op_location *at)
{
	if (mmap_read_trylock(mm)) {
		locate_by_vma(mm, at);
		mmap_read_unlock(mm);
	} else {
		locate_by_page(mm, at);
	}
	if (unlikely(at->code == OPROFILE_CODE_UNRESOLVED))
		op_stats_count(OP_STAT_NO_MAPPING);
}
