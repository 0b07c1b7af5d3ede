// The streams that the doubles of CUDA and NCCL share.
#pragma once

#include <cuda_runtime_api.h>

#include <deque>
#include <functional>
#include <string>

#include "support/nccl_double.hpp"

struct CUstream_st {
  /// Each is called until it returns true.
  std::deque<std::function<bool()>> work;

  /// NCCL has a call in progress on it.
  bool is_reserved = false;

  void add(const char* call, std::function<bool()> item) {
    if (is_reserved)
      selvage::test::nccl_double().broken_rules.push_back(std::string(call) +
                                                          " while a group was in progress");
    work.push_back(std::move(item));
  }

  void poll() {
    if (!work.empty() && work.front()()) work.pop_front();
  }
};
