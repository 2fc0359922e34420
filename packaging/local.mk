# SPDX-License-Identifier: GPL-2.0-or-later
# What makes the tools part of a system, and `make deb`.
unitdir = $(prefix)/lib/systemd/system
sysusersdir = $(prefix)/lib/sysusers.d
completiondir = $(datadir)/bash-completion/completions
dkmsdir = $(prefix)/src/$(PACKAGE)-$(VERSION)

services = packaging/oprofile.service packaging/oprofile-push.service
unit_DATA = $(services)
dist_unit_DATA = packaging/oprofile-push.timer
dist_sysusers_DATA = packaging/sysusers.d/oprofile.conf
dist_doc_DATA += doc/install.md
CLEANFILES += $(services)

fill_in = $(MKDIR_P) packaging && sed -e 's|@bindir[@]|$(bindir)|g' \
	-e 's|@docdir[@]|$(docdir)|g' -e 's|@sysconfdir[@]|$(sysconfdir)|g'
packaging/oprofile.service: packaging/oprofile.service.in Makefile
	$(AM_V_GEN)$(fill_in) $(srcdir)/$@.in >$@
packaging/oprofile-push.service: packaging/oprofile-push.service.in Makefile
	$(AM_V_GEN)$(fill_in) $(srcdir)/$@.in >$@

# Below $(sysconfdir), and below packaging/ in the source. One that is there
# already is the administrator's: it is not replaced, nor removed if it differs.
settings = default/oprofile-push logrotate.d/oprofile

install-settings:
	@for file in $(settings); do \
		to='$(DESTDIR)$(sysconfdir)'/$$file; \
		case $$file in default/*) mode=600;; *) mode=644;; esac; \
		test -e "$$to" || { $(MKDIR_P) "$${to%/*}" && \
			$(INSTALL) -m $$mode $(srcdir)/packaging/$$file "$$to"; } || exit; \
	done

uninstall-settings:
	@for file in $(settings); do \
		to='$(DESTDIR)$(sysconfdir)'/$$file; \
		if cmp -s $(srcdir)/packaging/$$file "$$to"; then rm -f "$$to"; fi; \
	done

# bash-completion looks for a file with the command's name.
install-completion:
	$(MKDIR_P) '$(DESTDIR)$(completiondir)'
	$(INSTALL_DATA) $(srcdir)/packaging/completion.bash '$(DESTDIR)$(completiondir)/opreport'
	cd '$(DESTDIR)$(completiondir)' && for program in $(bin_PROGRAMS); do \
		name=$${program##*/}; \
		test $$name = opreport || ln -sf opreport $$name || exit; \
	done

uninstall-completion:
	for program in $(bin_PROGRAMS); do \
		rm -f '$(DESTDIR)$(completiondir)'/$${program##*/} || exit; \
	done

install-data-hook: install-settings install-completion
uninstall-hook: uninstall-settings uninstall-completion
.PHONY: install-settings uninstall-settings install-completion uninstall-completion

# The module's source, where DKMS looks for it if the prefix is /usr.
install-dkms:
	for file in $(module_sources:module/%=%); do \
		to='$(DESTDIR)$(dkmsdir)'/$$file; \
		$(MKDIR_P) "$${to%/*}" && \
			$(INSTALL_DATA) $(srcdir)/module/$$file "$$to" || exit; \
	done

deb:
	$(AM_V_at)rm -rf deb && mkdir deb
	$(AM_V_at)$(MAKE) -s distdir distdir=deb/$(PACKAGE)-$(VERSION)
	$(AM_V_at)cd deb/$(PACKAGE)-$(VERSION) && \
		{ test "$$(dpkg-parsechangelog -S Version)" = $(VERSION) || \
			{ echo 'debian/changelog has no entry for $(VERSION)' >&2; exit 1; }; } && \
		env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL dpkg-buildpackage --build=binary --no-sign
	$(AM_V_at)rm -rf deb/$(PACKAGE)-$(VERSION)
	@ls deb/*.deb

clean-local: clean-deb
clean-deb:
	rm -rf deb
.PHONY: install-dkms deb clean-deb

EXTRA_DIST += packaging/oprofile.service.in packaging/oprofile-push.service.in \
	packaging/completion.bash packaging/default/oprofile-push packaging/logrotate.d/oprofile \
	debian/changelog debian/control debian/copyright debian/rules debian/source/format \
	debian/oprofile-ng.lintian-overrides debian/oprofile-ng.postrm debian/oprofile-ng.prerm \
	debian/oprofile-ng-dkms.dkms debian/oprofile-ng-dkms.postinst
