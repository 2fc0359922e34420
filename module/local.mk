# SPDX-License-Identifier: GPL-2.0-or-later
module_sources = \
	module/Kbuild \
	module/arena.c \
	module/arena.h \
	module/compat/arch.h \
	module/compat/file.h \
	module/compat/hrtimer.h \
	module/compat/probes.c \
	module/compat/sysfs.h \
	module/compat/unwind.h \
	module/compat/user.h \
	module/compat/workqueue.h \
	module/cookie.c \
	module/cookie.h \
	module/counter.c \
	module/counter.h \
	module/device.c \
	module/device.h \
	module/events.c \
	module/events.h \
	module/extent.c \
	module/extent.h \
	module/handover.c \
	module/handover.h \
	module/locate.c \
	module/locate.h \
	module/main.c \
	module/news.c \
	module/news.h \
	module/oprofile_uapi.h \
	module/pmu.c \
	module/pmu.h \
	module/ring.c \
	module/ring.h \
	module/rollcall.c \
	module/rollcall.h \
	module/sample.c \
	module/sample.h \
	module/stack.c \
	module/stack.h \
	module/stage.c \
	module/stage.h \
	module/stats.c \
	module/stats.h \
	module/symbol.c \
	module/symbol.h \
	module/thinning.c \
	module/thinning.h \
	module/timer.c \
	module/timer.h \
	module/version.h \
	module/waiters.c \
	module/waiters.h \
	module/waits.c \
	module/waits.h \
	module/wakeup.c \
	module/wakeup.h

EXTRA_DIST += $(module_sources)
dist_doc_DATA += doc/module.md

# `make distcheck` may install nothing outside its own prefix.
AM_DISTCHECK_CONFIGURE_FLAGS = --with-module-dir='$${prefix}/lib/modules' \
	$(module_distcheck_flags)

# For a kernel other than the configured one:
#   make module/R/oprofile.ko KERNEL_RELEASE=R KERNEL_HEADERS=DIR
#   make install KERNEL_RELEASE=R
#
# Kbuild writes beside its sources, so it gets a directory of links to them. It
# must use the kernel's compiler and flags, not those given to this make.
module_dir = module/$(KERNEL_RELEASE)
module_built = $(module_dir)/oprofile.ko

$(module_built): $(module_sources)
	$(AM_V_at)$(MKDIR_P) $(module_dir)/compat
	$(AM_V_at)for file in $(module_sources:module/%=%); do \
		ln -sf "$(abs_top_srcdir)/module/$$file" $(module_dir)/$$file || \
			exit; \
	done
	$(AM_V_GEN)env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL -u CC -u CFLAGS \
		-u LDFLAGS make -s -C '$(KERNEL_HEADERS)' \
		M='$(abs_top_builddir)/$(module_dir)' KCFLAGS=$(WERROR) \
		CONFIG_DEBUG_INFO_BTF_MODULES= modules
	$(AM_V_at)touch $@

clean-local: clean-module
clean-module:
	rm -rf module/[0-9]*/
.PHONY: clean-module

if BUILD_MODULE
module_distcheck_flags = --with-kernel-headers='$(KERNEL_HEADERS)'
module_wanted = $(module_built)
endif
all-local: $(module_wanted)

module_installed = $(DESTDIR)$(kmoddir)/oprofile.ko

# A staged or relocated module is for whoever puts it in place to register.
module_depmod = case '$(DESTDIR):$(kmoddir)' in \
	:/lib/modules/* | :/usr/lib/modules/*) $(DEPMOD) -a $(KERNEL_RELEASE);; \
	esac

# A user who installs under a prefix of their own gets everything else.
install-data-local: $(module_wanted)
	@if test -z '$(KERNEL_RELEASE)'; then :; \
	elif $(MKDIR_P) '$(DESTDIR)$(kmoddir)' 2>/dev/null && \
		test -w '$(DESTDIR)$(kmoddir)' || test "$$(id -u)" = 0; then \
		$(INSTALL_DATA) $(module_built) '$(module_installed)' && \
		$(module_depmod); \
	else \
		echo "The kernel module is not installed:" \
			"cannot write to $(DESTDIR)$(kmoddir); install as root" >&2; \
	fi

uninstall-local:
	@if test -e '$(module_installed)' && test -w '$(DESTDIR)$(kmoddir)'; then \
		rm -f '$(module_installed)' && $(module_depmod); \
	fi
