// What the head of a Matrix Market file says, and the options that write one.
#pragma once

#include <cstdint>
#include <filesystem>
#include <nonzero/core/error.hpp>
#include <string>

namespace nonzero {

/// The three words of a Matrix Market banner, and a comment. A matrix that does not have the field or the
/// symmetry asked for is refused.
struct MatrixMarketOptions {
  enum class Format { coordinate, array };
  enum class Field { of_scalar, real, complex, integer, pattern };
  enum class Symmetry { general, symmetric, skew_symmetric, hermitian };

  /// `coordinate` or `array`.
  Format format = Format::coordinate;
  /// `real`, `complex`, `integer` or `pattern`; by default that of the scalar.
  Field field = Field::of_scalar;
  /// `general`, or `symmetric`, `skew_symmetric` or `hermitian`, which store one triangle.
  Symmetry symmetry = Symmetry::general;
  /// Any text.
  std::string comment = {};
};

/// What a file's banner and size line say.
struct MatrixMarketHeader {
  MatrixMarketOptions::Format format{};
  MatrixMarketOptions::Field field{};
  MatrixMarketOptions::Symmetry symmetry{};
  std::int64_t rows = 0, cols = 0;
  std::int64_t entries = 0;  ///< as listed, before mirroring and before repeats are summed
};

MatrixMarketHeader read_matrix_market_header(const std::filesystem::path& path);

}  // namespace nonzero
