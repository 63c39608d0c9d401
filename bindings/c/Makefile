# `make install PREFIX=...` builds both libraries, and installs them with the header and tetskin.pc.

PREFIX ?= /usr/local
CARGO_TARGET_DIR ?= $(CURDIR)/../../target
BUILT ?= $(CARGO_TARGET_DIR)/release
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
SHARED := $(if $(filter Darwin,$(shell uname)),dylib,so)

.PHONY: build install copy

build:
	cargo build --locked --release --package tetskin-c

install: build
	$(MAKE) copy

# Installs what is in BUILT already.
copy:
	mkdir -p "$(DESTDIR)$(PREFIX)/include" "$(DESTDIR)$(PREFIX)/lib/pkgconfig"
	cp include/tetskin.h "$(DESTDIR)$(PREFIX)/include"
	cp "$(BUILT)/libtetskin_c.a" "$(BUILT)/libtetskin_c.$(SHARED)" "$(DESTDIR)$(PREFIX)/lib"
	sed 's/@VERSION@/$(VERSION)/' tetskin.pc.in > "$(DESTDIR)$(PREFIX)/lib/pkgconfig/tetskin.pc"
