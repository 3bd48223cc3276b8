// Assertions on errors.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <nonzero/core/error.hpp>
#include <string>
#include <vector>

namespace test {

inline testing::AssertionResult contains(const std::string& text, const std::vector<std::string>& parts) {
  for (const std::string& part : parts) {
    if (text.find(part) == std::string::npos)
      return testing::AssertionFailure() << "no \"" << part << "\" in: " << text;
  }
  return testing::AssertionSuccess();
}

/// Whether `work` throws a nonzero::Error whose message has all the `parts`.
inline testing::AssertionResult refuses(const std::function<void()>& work, const std::vector<std::string>& parts) {
  try {
    work();
  } catch (const nonzero::Error& error) {
    return contains(error.what(), parts);
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace test
