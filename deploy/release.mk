PREFIX ?= $(HOME)/.local
DIST ?= bin/dist
SDK ?= bin/sdk
RELEASE = assay-$(VERSION)-$(shell go env GOOS)-$(shell go env GOARCH)
# With all that its pages link to.
MANUAL := README.md LICENSE SECURITY.md CONTRIBUTING.md config.yaml .env.example docs plugins/examples \
	plugins/sdk plugins/evaluation/refactoring_miner/plugin.yaml openapi/sdk/examples

.PHONY: install uninstall dist sdk

# $(call install-into,DIR). The binary needs no other file. The rest is to read and to copy from.
install-into = install -D -m 0755 bin/assay "$(1)/bin/assay" && \
	rm -rf "$(1)/share/doc/assay" && install -d "$(1)/share/doc/assay" && \
	tar -c --exclude __pycache__ --mode u+w,go-w,a+rX $(MANUAL) | tar -x -p --no-same-owner -C "$(1)/share/doc/assay"

install: build
	$(call install-into,$(DESTDIR)$(PREFIX))

uninstall:
	rm -rf "$(DESTDIR)$(PREFIX)/bin/assay" "$(DESTDIR)$(PREFIX)/share/doc/assay"

dist: build
	rm -rf "$(DIST)/$(RELEASE)"
	$(call install-into,$(DIST)/$(RELEASE))
	cd "$(DIST)" && tar -czf "$(RELEASE).tar.gz" --sort name --owner 0 --group 0 --numeric-owner "$(RELEASE)" && \
		rm -rf "$(RELEASE)" && sha256sum "$(RELEASE).tar.gz" > "$(RELEASE).tar.gz.sha256"

sdk:
	go run ./deploy/clients "$(SDK)"
