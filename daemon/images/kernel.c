/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/kernel.h"

#include <string.h>
#include <sys/utsname.h>
#include <xxhash.h>

#include "daemon/images/kallsyms.h"
#include "daemon/images/modules.h"
#include "daemon/images/symbol-file.h"

struct opd_kernel {
	struct opd_images *images;
	struct opd_opener *opener;
	const struct op_warnings *log;
	struct opd_modules *modules;
	struct opd_image *image;
	struct opd_image *unplaced; /* NULL until the symbols are read */
	uint64_t start, size; /* of its text */
};

/* A kernel without a build id goes by its release and time of building. */
static struct op_identity read_identity(struct opd_opener *opener)
{
	struct op_identity identity = { 0 };
	size_t size;
	OP_AUTO(free)
	char *notes = opd_read_system(opener, &size, "/sys/kernel/notes");
	if (notes && op_identity_of_notes(notes, size, &identity))
		return identity;

	struct utsname system = { 0 };
	uname(&system);
	XXH128_hash_t hash = XXH3_128bits_withSeed(
		system.version, strlen(system.version),
		XXH3_64bits(system.release, strlen(system.release)));
	identity.build_id_size = sizeof(hash);
	memcpy(identity.build_id, &hash, sizeof(hash));
	return identity;
}

static const char *kernel_path(const struct op_settings *settings)
{
	if (settings->no_vmlinux)
		return "/no-vmlinux";
	return settings->vmlinux ? settings->vmlinux : "/vmlinux";
}

struct op_error *opd_kernel_new(struct opd_images *images,
				struct opd_opener *opener,
				const struct op_settings *settings,
				const struct op_warnings *log,
				struct opd_kernel **ret)
{
	OP_AUTO(free) struct opd_kernel *kernel = malloc(sizeof(*kernel));
	if (!kernel)
		return op_error_nomem();

	*kernel = (struct opd_kernel){
		.images = images,
		.opener = opener,
		.log = log,
		.modules = opd_modules_new(images, opener, log),
	};
	if (!kernel->modules)
		return op_error_nomem();

	const struct odb_image record = { .kind = ODB_IMAGE_KERNEL,
					  .path = kernel_path(settings),
					  .identity = read_identity(opener) };
	kernel->image = opd_images_get(images, &record);
	*ret = OP_MOVE(kernel);
	return NULL;
}

void opd_kernel_free(struct opd_kernel *kernel)
{
	if (!kernel)
		return;
	opd_modules_free(kernel->modules);
	opd_image_put(kernel->image);
	opd_image_put(kernel->unplaced);
	free(kernel);
}

struct opd_image *opd_kernel_image(struct opd_kernel *kernel)
{
	return kernel->image;
}

void opd_kernel_refresh(struct opd_kernel *kernel)
{
	opd_modules_refresh(kernel->modules);
}

static bool find_start(void *context, const struct opd_ksym *symbol)
{
	if (strcmp(symbol->name, "_stext") != 0)
		return true;
	((struct opd_kernel *)context)->start = symbol->address;
	return false;
}

struct copying {
	struct opd_kernel *kernel;
	struct opd_symbol_file *file;
};

static bool copy_symbol(void *context, const struct opd_ksym *symbol)
{
	struct copying *copying = context;
	struct opd_kernel *kernel = copying->kernel;
	if (symbol->address < kernel->start)
		return true;

	uint64_t offset = symbol->address - kernel->start;
	if (symbol->owner || strcmp(symbol->name, "_etext") == 0) {
		if (!symbol->owner)
			kernel->size = offset;
		opd_symbol_file_bound(copying->file, kernel->size);
		return false;
	}
	if (opd_ksym_is_code(symbol->type, symbol->name))
		opd_symbol_file_add(copying->file, offset, symbol->type,
				    symbol->name);
	kernel->size = offset;
	return true;
}

static struct op_error *keep_symbols(struct opd_kernel *kernel,
				     const char *name)
{
	struct op_dir *dir = opd_opener_dir(kernel->opener);

	kernel->size = opd_symbol_file_extent(dir, name);
	if (kernel->size)
		return NULL;

	struct copying copying = { kernel, opd_symbol_file_begin(dir, name) };
	if (!copying.file)
		return op_error_nomem();
	return opd_symbol_file_finish(copying.file,
				      opd_kallsyms_scan(kernel->opener,
							copy_symbol, &copying));
}

static struct op_error *read_symbols(struct opd_kernel *kernel)
{
	struct odb_image *record = &kernel->image->record;

	OP_TRY(opd_kallsyms_scan(kernel->opener, find_start, kernel));
	if (!kernel->start)
		return op_error_new(
			0, NULL,
			"the kernel hid its addresses; record as root, with kernel.kptr_restrict at 0 or 1");

	OP_AUTO(free) char *name = opd_symbol_file_name(&record->identity);
	OP_TRY(name ? keep_symbols(kernel, name) : op_error_nomem());
	record->symbols = OP_MOVE(name);
	return NULL;
}

static void prepare_text(struct opd_kernel *kernel)
{
	struct op_error *err = read_symbols(kernel);
	struct odb_image unplaced = { .kind = ODB_IMAGE_KERNEL_CODE,
				      .path = "[kernel-generated]" };

	if (err && kernel->size)
		kernel->image->record.problem = strdup(err->cause);
	if (err && !kernel->size) {
		unplaced.path = kernel->image->record.path;
		unplaced.problem = err->cause;
	}
	kernel->unplaced = opd_images_get(kernel->images, &unplaced);
	op_warn(kernel->log, op_error_wrap(err, "cannot name the kernel"));
}

void opd_kernel_prepare(struct opd_kernel *kernel)
{
	if (!kernel->unplaced)
		prepare_text(kernel);
	opd_modules_refresh(kernel->modules);
	if (kernel->size)
		opd_modules_prepare(kernel->modules);
}

struct opd_image *opd_kernel_resolve(struct opd_kernel *kernel,
				     uint64_t address, uint64_t time_ns,
				     uint64_t *offset)
{
	if (!kernel->unplaced)
		prepare_text(kernel);

	*offset = address - kernel->start;
	if (*offset < kernel->size)
		return kernel->image;

	struct opd_image *module =
		kernel->size ? opd_modules_resolve(kernel->modules, address,
						   time_ns, offset) :
			       NULL;
	if (module)
		return module;
	*offset = 0;
	return kernel->unplaced;
}
