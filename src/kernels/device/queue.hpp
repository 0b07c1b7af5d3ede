#pragma once

#include <cstddef>
#include <memory>
#include <selvage/geometry/indices.hpp>
#include <string>

namespace selvage::detail {

/// Calls `call(body, i)` for `first <= i < past`, and returns when all calls have.
using HostLauncher = void (*)(Index first, Index past, const void* body, void (*call)(const void*, Index));

/// If a test sets this, it runs the host's kernels in place of Kokkos. They then get real threads even where
/// Kokkos has none.
inline constinit HostLauncher host_launcher = nullptr;

/// An instance of Kokkos's default execution space, for files that do not include Kokkos. It may outlive
/// Kokkos, at whose end it lets go of its instance.
class Queue {
 public:
  /// The default instance.
  Queue();
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  /// From now on, a copy of `*instance`, which is an `ExecutionSpace`; or the default one, for null.
  void bind(const void* instance);

  /// Null for the default instance.
  [[nodiscard]] const void* instance() const;

  void fence() const;

  /// Looks whether a Kokkos tool is loaded. That takes as long as a small copy does, so the answer is kept.
  void look_for_tools();

  /// If one is, even the smallest copies run as labelled kernels.
  [[nodiscard]] bool is_watched() const { return watched_; }

  /// The number of threads that `on_host` uses.
  [[nodiscard]] int host_threads() const;

  /// Calls `body(i)` for `first <= i < past` in one Kokkos kernel on the host, and waits for it. Without a
  /// running Kokkos, it is a plain loop.
  template <class Body>
  void on_host(const std::string& label, Index first, Index past, const Body& body) const {
    launch(label, first, past, &body,
           [](const void* stored, Index i) { (*static_cast<const Body*>(stored))(i); });
  }

  /// These are ordered on the instance, and may return before they are done.
  void upload(std::byte* device, const std::byte* host, std::size_t bytes) const;
  void download(std::byte* host, const std::byte* device, std::size_t bytes) const;
  void copy(std::byte* to, const std::byte* from, std::size_t bytes) const;
  void zero(std::byte* device, std::size_t bytes) const;

 private:
  struct Instance;

  void launch(const std::string& label, Index first, Index past, const void* body,
              void (*call)(const void*, Index)) const;

  std::unique_ptr<Instance> instance_;
  bool watched_ = false;
};

/// A region for Kokkos tools.
class ToolRegion {
 public:
  ToolRegion(const Queue& queue, const char* name);
  ToolRegion(const ToolRegion&) = delete;
  ToolRegion& operator=(const ToolRegion&) = delete;
  ~ToolRegion();

 private:
  bool pushed_;
};

}  // namespace selvage::detail
