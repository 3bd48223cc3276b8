// Memory for algorithms that need many arrays. A GPU takes about 0.2 ms to allocate and free one, and waits to free it.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <nonzero/core/detail/arrays.hpp>

namespace nonzero::detail {

/// An array that its copies share. Kernels take its `data()`.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  /// Without an `owner`, it borrows the memory.
  Buffer(T* data, Index size, std::shared_ptr<void> owner = nullptr)
      : data_(data), size_(size), owner_(std::move(owner)) {}

  T* data() const { return data_; }
  Index size() const { return size_; }

  /// It does not keep the memory alive.
  template <class Exec>
  Array<T, Exec> view(const Exec& /*exec*/) const {
    return Array<T, Exec>(data_, size_);
  }

 private:
  T* data_ = nullptr;
  Index size_ = 0;
  std::shared_ptr<void> owner_;
};

/// Cuts buffers from chunks, and takes each back when its last copy goes. All work on them is enqueued on one execution
/// space instance, so that needs no wait. Buffers may outlive the arena.
template <class Exec>
class Arena {
 public:
  /// Buffers below `shared_bytes` share chunks of that size.
  explicit Arena(Index shared_bytes) : shared_bytes_(rounded(shared_bytes)) {}

  /// Not initialized.
  template <class T>
  Buffer<T> take(const Exec& exec, Index count) {
    const std::shared_ptr<void> piece = take_bytes(exec, rounded(count * Index(sizeof(T))));
    return {static_cast<T*>(piece.get()), count, piece};
  }

  /// Frees the large chunks that are unused.
  void trim(const Exec& exec) {
    wait_for(exec);
    chunks_.remove_if(
        [&](const auto& chunk) { return chunk.use_count() == 1 && length(chunk->memory) > shared_bytes_; });
  }

 private:
  using Holes = std::map<char*, Index>;  // their starts and sizes

  struct Chunk {
    Array<char, Exec> memory;
    Holes holes;

    void give_back(Holes::node_type place) {
      const char* const start = place.key();
      auto hole = holes.insert(std::move(place)).position;
      if (hole != holes.begin() && std::prev(hole)->first + std::prev(hole)->second == start) --hole;
      while (std::next(hole) != holes.end() && hole->first + hole->second == std::next(hole)->first) {
        hole->second += std::next(hole)->second;
        holes.erase(std::next(hole));
      }
    }
  };

  /// It holds the entry of its future hole, since a destructor must not run out of memory.
  struct Piece {
    Piece() = default;
    Piece(const Piece&) = delete;
    Piece& operator=(const Piece&) = delete;
    ~Piece() {
      if (chunk) chunk->give_back(std::move(place));
    }

    std::shared_ptr<Chunk> chunk;
    Holes::node_type place;
  };

  static Index rounded(Index bytes) { return divide_up(larger<Index>(bytes, 1), 256) * 256; }

  /// From the smallest hole that fits. A small buffer stays out of large chunks, which it would keep from being freed.
  std::shared_ptr<void> take_bytes(const Exec& exec, Index bytes) {
    std::shared_ptr<Chunk> best;
    char* start = nullptr;
    for (const auto& chunk : chunks_) {
      if (bytes <= shared_bytes_ && length(chunk->memory) > shared_bytes_) continue;
      for (const auto& [at, size] : chunk->holes) {
        if (size >= bytes && (!best || size < best->holes[start])) std::tie(best, start) = std::pair(chunk, at);
      }
    }
    if (!best) {
      best = add_chunk(exec, larger(bytes, shared_bytes_));
      start = best->memory.data();
    }
    const auto piece = std::make_shared<Piece>();
    if (const Index left = best->holes[start] - bytes; left > 0) best->holes[start + bytes] = left;
    piece->place = best->holes.extract(start);
    piece->place.mapped() = bytes;
    piece->chunk = best;
    return {piece, start};
  }

  /// Large chunks that are unused, and too small, make room for it.
  std::shared_ptr<Chunk> add_chunk(const Exec& exec, Index bytes) {
    if (bytes > shared_bytes_) trim(exec);
    const auto memory = allocate<char, Exec>("Nonzero::arena", bytes);
    return chunks_.emplace_back(std::make_shared<Chunk>(Chunk{memory, {{memory.data(), bytes}}}));
  }

  Index shared_bytes_;
  std::list<std::shared_ptr<Chunk>> chunks_;
};

}  // namespace nonzero::detail
