// Many chains as generated code, with one call of the compiler for all of them.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <map>

#include "kernels/codegen/cache.hpp"
#include "kernels/codegen/cpu/compiler.hpp"
#include "kernels/codegen/cpu/library.hpp"
#include "kernels/codegen/cpu/source.hpp"

namespace selvage::test {

class GeneratedChains {
 public:
  using Check = std::function<void(detail::codegen::KernelFunction)>;

  void add(detail::Chain chain, Check check) {
    chain.results = {static_cast<int>(chain.arguments.size() + chain.instructions.size()) - 1};
    detail::Kernel kernel{.kind = detail::Kernel::Kind::chain, .chain = chain};
    for (int a = 0; a < std::ssize(chain.arguments); ++a)
      kernel.arguments.push_back({.value = static_cast<detail::ValueId>(a), .offsets = {{0}}});
    checks_[detail::codegen::function_for(kernel, false).text].push_back(std::move(check));
  }

  /// Calls each check with the function of its chain.
  void run() const {
    std::string source = detail::codegen::cpu_prelude();
    for (int number = 0; const auto& [text, checks] : checks_)
      source += "void chain_" + std::to_string(number++) + text;
    const detail::codegen::CCompiler compiler;
    const detail::codegen::KernelCache cache(detail::codegen::KernelCache::usual_folder());
    std::string code = cache.find(compiler.target() + source).value_or("");
    if (code.empty()) cache.add(compiler.target() + source, code = compiler.compile(source));
    const detail::codegen::Library library(code);
    for (int number = 0; const auto& [text, checks] : checks_) {
      SCOPED_TRACE(text);
      void* const address = library.symbol("chain_" + std::to_string(number++));
      for (const Check& check : checks) check(reinterpret_cast<detail::codegen::KernelFunction>(address));
    }
  }

 private:
  std::map<std::string, std::vector<Check>> checks_;  ///< by the text of the function
};

}  // namespace selvage::test
