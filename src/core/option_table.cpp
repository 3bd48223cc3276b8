#include <algorithm>
#include <cmath>
#include <nonzero/core/detail/option_table.hpp>
#include <nonzero/core/detail/ranks.hpp>

#include "core/names.hpp"
#include "core/reals.hpp"

namespace nonzero::detail {
namespace {

/// A count stays 100000, where the shortest text is 1e+05.
std::string as_typed(double value) {
  constexpr double longest = 1e15;
  return value == std::floor(value) && std::abs(value) < longest ? join(static_cast<std::int64_t>(value)) : join(value);
}

}  // namespace

std::string Field::text() const {
  if (const auto* const string = as<std::string>()) return *string;
  const std::optional<double> value = number();
  if (!value) return "";
  if (kind_ == Kind::flag) return *value != 0 ? "true" : "false";
  if (kind_ == Kind::word) return std::string(words_.at(static_cast<std::size_t>(*value)));
  return as_typed(*value);
}

std::string Field::allowed() const {
  if (kind_ == Kind::text || kind_ == Kind::data) return "";
  if (kind_ == Kind::flag) return "false or true, 0 or 1";
  if (kind_ == Kind::word) return one_of(words_);
  const auto& [least, most, is_open, has_infinity] = allowed_;
  if (most < Interval::finite)
    return is_open ? join("between ", least, " and ", most) : join("from ", least, " to ", most);
  if (least == -Interval::finite) return "finite";
  return join(kind_ == Kind::real && !has_infinity ? "finite and " : "", is_open ? "above " : "at least ", least);
}

bool Field::has_room_for(double value) const {
  const bool is_whole = value == std::floor(value) && std::abs(value) <= largest_;
  return kind_ == Kind::real || (is_whole && (kind_ != Kind::flag || value >= 0));
}

bool Field::allows(double value) const {
  const auto& [least, most, is_open, has_infinity] = allowed_;
  const bool is_inside = is_open ? value > least && value < most : value >= least && value <= most;
  return write_ != nullptr && has_room_for(value) && (is_inside || (has_infinity && value > most));
}

void Field::check(std::string_view function, double value) const {
  if (allows(value)) return;
  if (write_ == nullptr) fail(function, name_, " takes no number");
  if (std::isnan(value)) fail(function, name_, " is not a number");
  fail(function, name_, " is ", as_typed(value), ", but must be ",
       kind_ == Kind::whole && !has_room_for(value) ? join("a whole number up to ", largest_) : allowed());
}

void Field::set(std::string_view function, double value) const {
  check(function, value);
  write_(member_, value);
}

void Field::set(std::string_view function, std::string_view text) const {
  if (kind_ == Kind::data) fail(function, name_, " cannot be given as text");
  if (auto* const string = as<std::string>()) {
    *string = text;
  } else if (const auto number = parse_real<double>(text)) {
    if (number->too_large) fail(function, name_, " is '", text, "', which is too large for a double");
    set(function, number->value);
  } else if (kind_ == Kind::word || kind_ == Kind::flag) {
    const std::vector<std::string_view> truths = {"false", "true"};
    set(function, static_cast<double>(place_of_name(function, name_, text, kind_ == Kind::word ? words_ : truths)));
  } else {
    fail(function, name_, " is '", text, "', which is not a number");
  }
}

const Field* OptionTable::find(std::string_view name) const {
  const auto found = std::ranges::find_if(fields, [&](const Field& field) { return is_same_name(field.name(), name); });
  return found != fields.end() ? &*found : nullptr;
}

const Field& OptionTable::at(std::string_view name) const {
  std::vector<std::string_view> names;
  for (const Field& field : fields) {
    if (std::ranges::count(names, field.name()) == 0) names.push_back(field.name());
  }
  return *find(names[place_of_name(owner, "option", name, names)]);
}

OptionTable OptionTable::operator+(const OptionTable& other) const {
  OptionTable both = *this;
  both.fields.insert(both.fields.end(), other.fields.begin(), other.fields.end());
  return both;
}

void OptionTable::check() const {
  for (const Field& field : fields) {
    if (const std::optional<double> value = field.number()) field.check(owner, *value);
  }
}

void OptionTable::set(std::string_view assignments) const {
  constexpr std::string_view blanks = " \t";
  const std::string ends_of_name = join(option_separators, "=");
  std::vector<const Field*> given;
  for (std::string_view rest = assignments; skip_any_of(option_separators, rest), !rest.empty();) {
    const std::string_view name = take_until(ends_of_name, rest);
    skip_any_of(blanks, rest);
    if (!rest.starts_with('=')) fail(owner, "'", name, "' has no value; write options as name=value");
    rest.remove_prefix(1);
    skip_any_of(blanks, rest);
    const Field& field = at(name);
    if (std::ranges::count(given, &field) > 0) fail(owner, field.name(), " is given twice");
    given.push_back(&field);
    field.set(owner, take_until(option_separators, rest));
  }
}

void OptionTable::agree(const Ranks& ranks) const {
  constexpr double absent = -std::numeric_limits<double>::infinity();
  const auto sign = [](const Field& field) { return field.holds() == Holds::largest ? 1 : -1; };
  std::vector<double> values;
  for (const Field& field : fields) {
    const std::optional<double> own = field.number();
    values.push_back(own ? sign(field) * *own : absent);
  }
  if (!values.empty()) ranks.largest(values.data(), static_cast<int>(values.size()));
  for (std::size_t k = 0; k < fields.size(); ++k) {
    if (values[k] != absent) fields[k].set(owner, sign(fields[k]) * values[k]);
  }
}

std::vector<std::optional<double>> OptionTable::numbers() const {
  std::vector<std::optional<double>> values(fields.size());
  std::ranges::transform(fields, values.begin(), &Field::number);
  return values;
}

}  // namespace nonzero::detail
