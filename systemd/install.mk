# make install, make uninstall    install or remove everything; both take PREFIX, LIBDIR and DESTDIR
# make dist, make deb             make a source tarball or a Debian package, in build/

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
BINDIR ?= $(PREFIX)/bin

.PHONY: install uninstall dist deb

# What "foleyctl run" gives to a program is kept out of the linker's path, in a private folder. foleyctl finds that
# folder by being in it, and is linked from BINDIR.
PRIVATE_DIR = $(LIBDIR)/foley
PRIVATE_FILES = libopenal.so.1 libasound_module_pcm_foley.so alsa.conf $(notdir $(AUDITORS) $(AUDITORS_32))

# Each entry is MODE:SOURCE:DESTINATION. In a source that ends in .in, FILL_IN replaces @PREFIX@ and the like.
INSTALLED = \
	755:$(B)/foleyd:"$(BINDIR)"/foleyd \
	755:$(B)/foleyctl:"$(PRIVATE_DIR)"/foleyctl \
	$(foreach file,$(PRIVATE_FILES),644:$(B)/foley/$(file):"$(PRIVATE_DIR)"/$(file)) \
	644:$(B)/libfoley.so.$(VERSION):"$(LIBDIR)"/libfoley.so.$(VERSION) \
	644:$(B)/libfoley.a:"$(LIBDIR)"/libfoley.a \
	644:client-lib/foley.pc.in:"$(LIBDIR)"/pkgconfig/foley.pc \
	644:client-lib/include/foley.h:"$(PREFIX)"/include/foley.h \
	644:client-lib/foleyctl/completion.bash:"$(PREFIX)"/share/bash-completion/completions/foleyctl \
	644:client-lib/foleyctl/completion.zsh:"$(PREFIX)"/share/zsh/site-functions/_foleyctl \
	644:systemd/foley.sysusers:"$(PREFIX)"/lib/sysusers.d/foley.conf \
	$(foreach unit,$(wildcard systemd/*/foley.*),644:$(unit):"$(PREFIX)"/lib/$(unit:.in=)) \
	$(foreach page,$(MAN_PAGES),644:$(page):"$(PREFIX)"/share/man/man$(subst .,,$(suffix $(page)))/$(notdir $(page)))
# Each entry is TARGET:LINK.
LINKS = \
	"$(PRIVATE_DIR)/foleyctl:$(BINDIR)/foleyctl" \
	"$(BINDIR)/foleyd:$(PRIVATE_DIR)/foleyd" \
	$(foreach link,so so.$(SOVERSION),"$(LIBDIR)/libfoley.so.$(VERSION):$(LIBDIR)/libfoley.$(link)")
FILL_IN = sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@BINDIR@|$(BINDIR)|; s|@VERSION@|$(VERSION)|'

install: all man
	@set -e; for entry in $(INSTALLED); do \
		source=$${entry#*:}; to="$(DESTDIR)$${source#*:}"; source=$${source%%:*}; echo "  INSTALL $$to"; \
		install -D -m $${entry%%:*} $$source "$$to"; \
		case $$source in *.in) $(FILL_IN) $$source >"$$to";; esac; \
	done
	@set -e; for entry in $(LINKS); do ln -sfr "$(DESTDIR)$${entry%:*}" "$(DESTDIR)$${entry#*:}"; done
	@[ -n "$(DESTDIR)" ] || [ "$$(id -u)" -ne 0 ] || ldconfig

uninstall:
	@for entry in $(INSTALLED) $(LINKS); do rm -fv "$(DESTDIR)$${entry##*:}"; done
	@[ ! -d "$(DESTDIR)$(PRIVATE_DIR)" ] || rmdir --ignore-fail-on-non-empty "$(DESTDIR)$(PRIVATE_DIR)"

dist:
	@mkdir -p build
	tar -czf build/foley-$(VERSION).tar.gz --transform 's,^,foley-$(VERSION)/,' --owner=0 --group=0 --sort=name \
		Makefile README.md LICENSE .clang-format .clang-tidy .editorconfig client-lib daemon docs protocol systemd tests

deb: all man
	+@systemd/deb/build.sh $(B) $(VERSION)
