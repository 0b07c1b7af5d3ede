#include "kernels/codegen/cpu/library.hpp"

#include <dlfcn.h>
#include <sys/mman.h>

#include <cstring>

#include "base/text.hpp"

namespace selvage::detail::codegen {

Library::Library(const std::string& bytes)
    : file_(fdopen(memfd_create("selvage-kernels", MFD_CLOEXEC), "w"), std::fclose),
      handle_(nullptr, dlclose) {
  if (!file_ || std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size() ||
      std::fflush(file_.get()) != 0)
    fail("the compiled kernels cannot be put in a file in memory: {}", std::strerror(errno));
  handle_.reset(dlopen(fmt::format("/proc/self/fd/{}", fileno(file_.get())).c_str(), RTLD_NOW | RTLD_LOCAL));
  if (!handle_) fail("the compiled kernels cannot be loaded: {}", dlerror());
}

void* Library::symbol(const std::string& name) const {
  void* const address = dlsym(handle_.get(), name.c_str());
  if (address == nullptr) fail("the compiled kernels lack the function {}", name);
  return address;
}

}  // namespace selvage::detail::codegen
