// What the plots share.
#pragma once

#include <ostream>

#include "report/results.hpp"

namespace bench {

/// Any bytes as the text of an element.
std::string escaped(const std::string& text);

/// Escaped.
std::string title_of(const ProblemResults& problem);

/// Opens a text element, and leaves the stream printing numbers with one decimal.
std::ostream& text_at(std::ostream& svg, double x, double y, const char* attributes);

std::string document(const std::string& body, int height);

}  // namespace bench
