#!/bin/sh
# Writes ./configure. A release tarball already has it.
cd "$(dirname "$0")" && mkdir -p build-aux/m4 && exec autoreconf --install
