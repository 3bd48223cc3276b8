#include "report/svg.hpp"

#include <iomanip>

#include "report/report.hpp"

namespace bench {

std::string escaped(const std::string& text) {
  std::string valid = valid_utf8(text), result;
  for (const std::string_view forbidden : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {  // valid UTF-8, but not XML
    for (auto at = valid.find(forbidden); at != std::string::npos; at = valid.find(forbidden)) valid[at + 2] = '\xBD';
  }
  for (const char c : valid) {
    if (c == '&' || c == '<' || c == '>') {
      result += c == '&' ? "&amp;" : c == '<' ? "&lt;" : "&gt;";
    } else {
      result += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return result;
}

std::string title_of(const ProblemResults& problem) { return escaped(problem.name + " (" + describe(problem) + ")"); }

std::ostream& text_at(std::ostream& svg, double x, double y, const char* attributes) {
  return svg << std::fixed << std::setprecision(1) << "<text x='" << x << "' y='" << y << "'" << attributes << ">";
}

std::string document(const std::string& body, int height) {
  return plot_opening + std::to_string(height) +
         "' font-family='sans-serif' font-size='12'>\n<rect width='100%' height='100%' fill='white'/>\n" + body +
         "</svg>\n";
}

}  // namespace bench
