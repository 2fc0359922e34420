/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/kernel.h"

#include <string.h>
#include <sys/utsname.h>
#include <xxhash.h>

#include "daemon/images/bpf.h"
#include "daemon/images/code-names.h"
#include "daemon/images/kernel-text.h"
#include "daemon/images/lookup.h"
#include "daemon/images/modules.h"
#include "daemon/images/symbol-file.h"
#include "daemon/images/watch.h"
#include "libutil/clock.h"
#include "libutil/text.h"

/* Lest a storm of modules keep the recorder from its samples. */
#define READINGS_MAX 4
#define BOOT_CODE_MAX 16

struct opd_kernel {
	struct opd_images *images;
	struct opd_opener *opener;
	const struct op_warnings *log;
	int device; /* oprofile.ko's, borrowed; or -1 */
	struct opd_image *image;
	struct opd_image *unplaced; /* NULL until the symbols are read */
	struct opd_kernel_text text;

	struct opd_watch *watch; /* may be NULL */
	struct opd_modules *modules;
	struct opd_generated generated;
	struct opd_code_names *names;
	uint64_t known_ns; /* the changes before this have been taken in */
	uint64_t whole_ns; /* and since this, none was missed */
	bool module_came;
	/* Code that ran at boot, which begins the stack of every idle sample.
	 */
	uint64_t boot_code[BOOT_CODE_MAX];
	size_t boot_code_count;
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
	OP_AUTO(opd_kernel_free)
	struct opd_kernel *kernel = malloc(sizeof(*kernel));
	if (!kernel)
		return op_error_nomem();

	*kernel = (struct opd_kernel){
		.images = images,
		.opener = opener,
		.log = log,
		.device = -1,
		.modules = opd_modules_new(images, opener, log),
		.names = opd_code_names_new(images, opd_opener_dir(opener)),
	};
	if (!kernel->modules || !kernel->names)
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
	opd_watch_close(kernel->watch);
	opd_modules_free(kernel->modules);
	opd_generated_release(&kernel->generated);
	opd_code_names_free(kernel->names);
	op_vec_release(&kernel->text.entries);
	opd_image_put(kernel->image);
	opd_image_put(kernel->unplaced);
	free(kernel);
}

struct opd_image *opd_kernel_image(struct opd_kernel *kernel)
{
	return kernel->image;
}

void opd_kernel_use_device(struct opd_kernel *kernel, int device)
{
	struct opd_lookup found;

	if (opd_lookup(device, 0, &found))
		kernel->device = device;
}

void opd_kernel_watch(struct opd_kernel *kernel)
{
	kernel->watch = opd_watch_open(kernel->opener);
	kernel->known_ns = kernel->whole_ns = op_monotonic_ns();
	opd_modules_list(kernel->modules, 0);
	if (kernel->watch)
		opd_bpf_list(&kernel->generated);
}

int opd_kernel_fd(const struct opd_kernel *kernel)
{
	return opd_watch_fd(kernel->watch);
}

static void take_change(void *context, const struct opd_change *change)
{
	struct opd_kernel *kernel = context;
	const struct opd_function function = { .start = change->start,
					       .size = change->size,
					       .since_ns = change->time_ns,
					       .name = (char *)change->name };

	switch (change->kind) {
	case OPD_MODULE_CAME:
		kernel->module_came = true;
		opd_modules_came(kernel->modules, change->name,
				 change->time_ns);
		break;
	case OPD_MODULE_WENT:
		opd_modules_went(kernel->modules, change->name,
				 change->time_ns);
		break;
	case OPD_CODE_CAME:
		opd_generated_came(&kernel->generated, &function);
		break;
	case OPD_CODE_WENT:
		opd_generated_went(&kernel->generated, change->start,
				   change->time_ns);
		break;
	}
}

/* Where modules are not announced, they are listed only if @needed. */
static void take_changes(struct opd_kernel *kernel, bool needed)
{
	bool announced = opd_watch_hears_modules(kernel->watch);
	if (!needed && !kernel->watch)
		return;

	uint64_t now_ns = op_monotonic_ns();
	enum opd_watch_state state =
		kernel->watch ? opd_watch_read(kernel->watch, now_ns,
					       take_change, kernel) :
				OPD_WATCH_WHOLE;
	if (state != OPD_WATCH_WHOLE) {
		kernel->whole_ns = op_monotonic_ns();
		opd_generated_gap(&kernel->generated, kernel->known_ns,
				  kernel->whole_ns);
	}
	if (state == OPD_WATCH_BROKEN) {
		opd_watch_close(OP_MOVE(kernel->watch));
		opd_generated_release(&kernel->generated);
	}
	if (state != OPD_WATCH_WHOLE || (!announced && needed))
		opd_modules_list(kernel->modules, kernel->known_ns);
	if (announced || needed || state != OPD_WATCH_WHOLE)
		kernel->known_ns = now_ns;
}

/* Only the changes after a module was read show that it was the right one. */
static void read_modules(struct opd_kernel *kernel)
{
	kernel->module_came = false;
	for (int i = 0; i < READINGS_MAX &&
			opd_modules_read(kernel->modules, kernel->device);
	     i++)
		take_changes(kernel, false);
}

void opd_kernel_refresh(struct opd_kernel *kernel)
{
	take_changes(kernel, false);
	if (kernel->module_came)
		read_modules(kernel);
}

void opd_kernel_retire(struct opd_kernel *kernel, uint64_t time_ns)
{
	opd_modules_retire(kernel->modules, time_ns);
	opd_generated_retire(&kernel->generated, time_ns);
}

struct op_error *opd_kernel_save(struct opd_kernel *kernel)
{
	return op_error_wrap(opd_code_names_save(kernel->names),
			     "cannot name generated kernel code");
}

static struct op_error *read_symbols(struct opd_kernel *kernel)
{
	struct odb_image *record = &kernel->image->record;
	OP_AUTO(free) char *name = opd_symbol_file_name(&record->identity);
	if (!name)
		return op_error_nomem();

	OP_TRY(opd_kernel_text_read(kernel->opener, kernel->device, name,
				    &kernel->text));
	record->symbols = OP_MOVE(name);
	op_warn(kernel->log,
		opd_symbol_file_share(opd_opener_dir(kernel->opener),
				      OPD_CODE_NAMES_FILE));
	return NULL;
}

static void prepare_text(struct opd_kernel *kernel)
{
	struct op_error *err = read_symbols(kernel);
	struct odb_image unplaced = { .kind = ODB_IMAGE_KERNEL_CODE,
				      .path = "[kernel-generated]" };

	if (err && kernel->text.size)
		kernel->image->record.problem = strdup(err->cause);
	if (err && !kernel->text.size) {
		unplaced.path = kernel->image->record.path;
		unplaced.problem = err->cause;
	}
	kernel->unplaced = opd_images_get(kernel->images, &unplaced);
	op_warn(kernel->log, op_error_wrap(err, "cannot name the kernel"));
}

void opd_kernel_prepare(struct opd_kernel *kernel, bool for_stacks)
{
	if (!kernel->unplaced)
		prepare_text(kernel);
	if (for_stacks) /* the first question reads the list */
		opd_kernel_is_entry(kernel, kernel->image, 0);
	take_changes(kernel, true);
	if (kernel->text.size)
		read_modules(kernel);
}

struct sample {
	uint64_t address, time_ns;
	uint64_t offset; /* the result */
};

static struct opd_image *place(struct opd_kernel *kernel, const char *path,
			       const struct opd_function *function,
			       struct sample *sample)
{
	bool bpf = op_skip_prefix(function->name, "bpf_");
	struct opd_image *image = opd_code_names_place(
		kernel->names,
		path	    ?:
			bpf ? "[bpf]" :
			      "[kernel-stubs]",
		function->name, function->size, &sample->offset);

	sample->offset += sample->address - function->start;
	return image;
}

static struct opd_image *in_generated(struct opd_kernel *kernel,
				      struct sample *sample)
{
	for (;;) {
		const struct opd_function *function =
			opd_generated_find(&kernel->generated, sample->address,
					   sample->time_ns, sample->time_ns);

		if (!function)
			return NULL;
		if (!function->doubtful)
			return place(kernel, NULL, function, sample);
		opd_generated_confirm(&kernel->generated, kernel->opener);
	}
}

/* Whether @found, which is at the sample's address now, was there then. */
static bool stayed(struct opd_kernel *kernel, const struct opd_lookup *found,
		   const struct sample *sample)
{
	take_changes(kernel, false);
	if (!opd_watch_hears_modules(kernel->watch) ||
	    sample->time_ns < kernel->whole_ns)
		return false;
	if (found->module)
		return opd_modules_stayed(kernel->modules, found->module,
					  sample->time_ns);
	return op_skip_prefix(found->name, "bpf_") &&
	       !opd_generated_find(&kernel->generated, sample->address,
				   sample->time_ns, UINT64_MAX);
}

/* For what kptr_restrict hides, and for sections with unusual names. */
static struct opd_image *ask_device(struct opd_kernel *kernel,
				    struct sample *sample)
{
	struct opd_lookup found;
	if (!sample->address ||
	    !opd_lookup(kernel->device, sample->address, &found))
		return NULL;
	if (!found.module && !op_skip_prefix(found.name, "bpf_") &&
	    kernel->boot_code_count < BOOT_CODE_MAX)
		kernel->boot_code[kernel->boot_code_count++] = sample->address;
	if (!stayed(kernel, &found, sample))
		return NULL;

	const struct opd_function function = { .start = found.start,
					       .size = found.size,
					       .name = (char *)found.name };
	OP_AUTO(free)
	char *path = found.module ? op_format("/%s", found.module) : NULL;
	return place(kernel, path, &function, sample);
}

static struct opd_image *outside_text(struct opd_kernel *kernel,
				      struct sample *sample)
{
	for (size_t i = 0; i < kernel->boot_code_count; i++)
		if (kernel->boot_code[i] == sample->address)
			return NULL;
	if (sample->time_ns >= kernel->known_ns)
		take_changes(kernel, true);

	struct opd_image *image = in_generated(kernel, sample);
	if (image || !kernel->text.size)
		return image;
	read_modules(kernel);
	return opd_modules_resolve(kernel->modules, sample->address, sample->time_ns, &sample->offset) ?:
		       ask_device(kernel, sample);
}

struct opd_image *opd_kernel_resolve(struct opd_kernel *kernel,
				     uint64_t address, uint64_t time_ns,
				     uint64_t *offset)
{
	if (!kernel->unplaced)
		prepare_text(kernel);

	*offset = address - kernel->text.start;
	if (*offset < kernel->text.size)
		return kernel->image;

	struct sample sample = { .address = address, .time_ns = time_ns };
	struct opd_image *image = outside_text(kernel, &sample);
	*offset = image ? sample.offset : 0;
	return image ?: kernel->unplaced;
}

bool opd_kernel_is_entry(struct opd_kernel *kernel,
			 const struct opd_image *image, uint64_t offset)
{
	return image == kernel->image && image->record.symbols &&
	       opd_kernel_text_is_entry(&kernel->text,
					opd_opener_dir(kernel->opener),
					image->record.symbols, offset);
}
