// Whether a product is with a matrix or with its transpose.
#pragma once

namespace nonzero {

enum class Op { none, transpose, conjugate_transpose };

}  // namespace nonzero
