#!/bin/sh
# The same program, built without CMake.
# shellcheck disable=SC2046,SC2086  # the flags are to be split into words
set -eu

${CXX:-c++} $(pkg-config --variable=cxxflags selvage) main.cpp -o solver $(pkg-config --cflags --libs selvage)
