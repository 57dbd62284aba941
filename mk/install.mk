PREFIX ?= /usr/local
# zsh and sh leave the ~ of PREFIX=~/.local as it is.
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))
SHARE = $(DESTDIR)$(PREFIX)/share
MAN_PAGES := $(addprefix $(BUILD)/man/,airpack.1 airpack-fleet.1 airpack-stacks.7) \
	$(patsubst docs/%.md,$(BUILD)/man/airpack-%.7,$(wildcard docs/*.md))
PROGRAMS := $(BUILD)/airpack $(BUILD)/airpack-fleet

.PHONY: install installable uninstall deb dist

installable: $(PROGRAMS) $(MAN_PAGES) $(BUILD)/manifest.schema.json

$(BUILD)/man/airpack.1: $(BUILD)/airpack packaging/command-page packaging/man-page
	@mkdir -p $(@D)
	packaging/command-page $< | packaging/man-page airpack 1 $(VERSION) >$@

$(BUILD)/man/airpack-fleet.1: fleet/airpack-fleet packaging/man-page
	@mkdir -p $(@D)
	{ echo '# install one bundle on many hosts'; $< --help | sed 's/^/    /'; echo; echo 'See **airpack-many-hosts**(7).'; } | \
		packaging/man-page airpack-fleet 1 $(VERSION) >$@

$(BUILD)/man/airpack-stacks.7: docs/stacks/README.md $(wildcard docs/stacks/tf*.md) packaging/man-page
	@mkdir -p $(@D)
	{ cat $<; sed -E 's/^(##?) /\n#\1 /' docs/stacks/tf*.md; } | packaging/man-page airpack-stacks 7 $(VERSION) >$@

$(BUILD)/man/airpack-%.7: docs/%.md packaging/man-page
	@mkdir -p $(@D)
	packaging/man-page airpack-$* 7 $(VERSION) <$< >$@

$(BUILD)/manifest.schema.json: $(BUILD)/airpack
	$< schema >$@

# airpack finds its stacks from its own place, so PREFIX is not compiled in.
install:
	@scripts/setup build install
	@$(MAKE) -s --no-print-directory installable
	install -D -t "$(DESTDIR)$(PREFIX)/bin" $(PROGRAMS)
	install -D -m 644 -t "$(SHARE)/man/man1" $(filter %.1,$(MAN_PAGES))
	install -D -m 644 -t "$(SHARE)/man/man7" $(filter %.7,$(MAN_PAGES))
	install -D -m 644 packaging/airpack.bash "$(SHARE)/bash-completion/completions/airpack"
	install -D -m 644 -t "$(SHARE)/airpack" $(BUILD)/manifest.schema.json
	install -D -m 644 -t "$(SHARE)/doc/airpack" README.md CHANGELOG.md LICENSE NOTICE
	rm -rf "$(SHARE)/airpack/manifests"
	cp -R manifests "$(SHARE)/airpack"
	cp -R docs examples "$(SHARE)/doc/airpack"
	chmod -R u=rwX,go=rX "$(SHARE)/airpack" "$(SHARE)/doc/airpack"

uninstall:
	cd "$(DESTDIR)$(PREFIX)" && rm -rf $(addprefix bin/,$(notdir $(PROGRAMS))) share/airpack share/doc/airpack \
		share/bash-completion/completions/airpack $(addprefix share/man/man1/,$(notdir $(filter %.1,$(MAN_PAGES)))) \
		$(addprefix share/man/man7/,$(notdir $(filter %.7,$(MAN_PAGES))))

deb:
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s --no-print-directory install DESTDIR=$(BUILD)/deb PREFIX=/usr
	packaging/make-deb $(BUILD)/deb $(VERSION) $(BUILD)/airpack_$(VERSION)_$$(dpkg --print-architecture).deb

# The source of the last commit.
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=airpack-$(VERSION)/ -o $(BUILD)/airpack-$(VERSION).tar.gz HEAD
