// All of Selvage.
#pragma once

#include <selvage/config.h>

#include <selvage/array/arithmetic.hpp>
#include <selvage/array/array.hpp>
#include <selvage/array/generate.hpp>
#include <selvage/array/map.hpp>
#include <selvage/array/memory.hpp>
#include <selvage/array/operations.hpp>
#include <selvage/array/program.hpp>
#include <selvage/array/reductions.hpp>
#include <selvage/exchange/collectively.hpp>
#include <selvage/exchange/grid.hpp>
#include <selvage/exchange/halo.hpp>
#include <selvage/exchange/runtime.hpp>
#include <selvage/geometry/error.hpp>
#include <selvage/io/checkpoint.hpp>
#include <selvage/io/file.hpp>
#include <selvage/io/series.hpp>
#include <selvage/kernels/for_each.hpp>
#include <selvage/transport/traffic.hpp>
