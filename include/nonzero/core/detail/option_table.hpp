// The members of an options struct, by name. Each struct lists its own in a friend `table_of`. Range checks, agreement
// across ranks, strings such as "amg degree=3", C, Fortran, the benchmark's flags and docs/options.md follow from that.
#pragma once

#include <concepts>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

namespace nonzero::detail {

class Ranks;

struct Interval {
  static constexpr double finite = std::numeric_limits<double>::max();

  static constexpr Interval at_least(double least) { return {least, finite}; }
  static constexpr Interval up_to_infinity(double least) { return {least, finite, false, true}; }
  static constexpr Interval from_to(double least, double most) { return {least, most}; }
  static constexpr Interval above(double least) { return {least, finite, true}; }
  static constexpr Interval between(double least, double most) { return {least, most, true}; }

  double least = -finite, most = finite;
  bool is_open = false;  // its ends are outside it
  bool has_infinity = false;
};

/// Which value holds where ranks give different ones.
enum class Holds { largest, smallest };

/// A member of one struct, which has to outlive it.
class Field {
 public:
  /// A `word` is an enum's. `data` has no text: a matrix, a list or a function.
  enum class Kind { whole, real, flag, word, text, data };

  template <class T>
  Field(std::string_view name, T& member, Interval values = {}, Holds holds = Holds::largest)
      : name_(name), member_(&member), type_(&typeid(T)), allowed_(values), holds_(holds) {
    if constexpr (std::is_same_v<T, std::string>) {
      kind_ = Kind::text;
    } else if constexpr (std::is_same_v<T, std::optional<double>>) {
      bind_number<T, double>();
    } else if constexpr (std::is_enum_v<T>) {
      bind_number<T, std::underlying_type_t<T>>();
    } else if constexpr (std::is_arithmetic_v<T>) {
      bind_number<T, T>();
    }
  }

  /// The words are in the order of the enum's values, from 0.
  template <class Enum>
  static Field of_words(std::string_view name, Enum& member, const std::vector<std::string_view>& words) {
    Field field(name, member, Interval::from_to(0, static_cast<double>(words.size()) - 1));
    field.kind_ = Kind::word;
    field.words_ = words;
    return field;
  }

  std::string_view name() const { return name_; }
  Kind kind() const { return kind_; }
  Holds holds() const { return holds_; }

  /// Null unless the member is a T.
  template <class T>
  T* as() const {
    return *type_ == typeid(T) ? static_cast<T*>(member_) : nullptr;
  }

  /// Nothing for text, for data, and for an optional number that is not given.
  std::optional<double> number() const { return read_ != nullptr ? read_(member_) : std::nullopt; }

  /// The value as `set` takes it, or "".
  std::string text() const;
  /// The values that it takes, such as "from 1 to 100"; or "" for text and data.
  std::string allowed() const;
  bool allows(double value) const;

  /// These refuse a wrong value in the name of `function`, and then change nothing.
  void check(std::string_view function, double value) const;
  void set(std::string_view function, double value) const;
  void set(std::string_view function, std::string_view text) const;

 private:
  /// Whether the member's type holds it exactly.
  bool has_room_for(double value) const;

  template <class T, class Number>
  void bind_number() {
    constexpr Number largest = std::numeric_limits<Number>::max();
    kind_ = std::is_same_v<Number, bool> ? Kind::flag : std::is_integral_v<Number> ? Kind::whole : Kind::real;
    largest_ = static_cast<double>(largest);
    read_ = [](const void* member) -> std::optional<double> {
      if constexpr (std::is_class_v<T>) {
        return *static_cast<const T*>(member);
      } else {
        return static_cast<double>(static_cast<Number>(*static_cast<const T*>(member)));
      }
    };
    // As a double, the largest integer of 64 bits is rounded up, and does not convert back.
    write_ = [](void* member, double value) {
      *static_cast<T*>(member) = T(value < static_cast<double>(largest) ? static_cast<Number>(value) : Number(largest));
    };
  }

  std::string_view name_;
  void* member_;
  const std::type_info* type_;
  Interval allowed_;
  Holds holds_;
  Kind kind_ = Kind::data;
  double largest_ = Interval::finite;  // that the member's type has room for
  std::vector<std::string_view> words_;
  std::optional<double> (*read_)(const void*) = nullptr;
  void (*write_)(void*, double) = nullptr;
};

struct OptionTable {
  /// The class or function that takes these options. Errors are in its name.
  std::string_view owner;
  std::vector<Field> fields;

  /// Null if there is none. Case, hyphens and underscores do not matter in any name.
  const Field* find(std::string_view name) const;
  /// Refuses an unknown name, and suggests the nearest.
  const Field& at(std::string_view name) const;

  /// The member of that name, or null if there is none of this type.
  template <class T>
  T* member(std::string_view name) const {
    const Field* const field = find(name);
    return field != nullptr ? field->as<T>() : nullptr;
  }

  /// With another table's fields after its own.
  OptionTable operator+(const OptionTable& other) const;

  /// Refuses a number that is out of range.
  void check() const;
  /// Takes text such as "degree=3 smoother=l1_jacobi".
  void set(std::string_view assignments) const;
  /// Collective. Makes each number the same on all ranks.
  void agree(const Ranks& ranks) const;

  std::vector<std::optional<double>> numbers() const;
};

template <class Options>
concept HasTable = requires(Options& options) {
  { table_of(options) } -> std::same_as<OptionTable>;
};

/// Refuses options that are out of range, in the name of `function`.
template <HasTable Options>
void check(std::string_view function, Options options) {
  OptionTable{function, table_of(options).fields}.check();
}

}  // namespace nonzero::detail
