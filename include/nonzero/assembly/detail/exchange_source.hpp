// How ties reach masters on other ranks, if the matrix has no entries whose exchange would serve.
#pragma once

#include <nonzero/core/detail/exchange.hpp>

namespace nonzero::detail {

/// A second base class for a LinearMap that spans ranks.
template <class Exec>
class ExchangeSource {
 public:
  ExchangeSource() = default;
  ExchangeSource(const ExchangeSource&) = delete;
  ExchangeSource& operator=(const ExchangeSource&) = delete;
  virtual ~ExchangeSource() = default;

  /// Between the map's ranks, to make a `sibling` of. It communicates nothing.
  virtual std::shared_ptr<Exchange<Exec>> any_exchange(const Exec& exec) const = 0;
};

}  // namespace nonzero::detail
