#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/types.hpp"

namespace aureole {

/// Messages in flight, which complete together.
class Transfers {
 public:
  virtual ~Transfers() = default;
  virtual void send(int to, int tag, std::span<const std::byte> data) = 0;
  virtual void receive(int from, int tag, std::span<std::byte> data) = 0;
  virtual void wait() = 0;
};

/// How the processes of a job share this one's node.
struct NodeShare {
  int rank = 0, size = 1;  ///< This process's number among them, and how many they are.
  int core_sharers = 1;    ///< How many of them may run on this one's cores.
  int idle_cores = 0;      ///< The cores that none may run on.
};

/// The processes that share one job. Calls are collective and come from the main thread. This base class is the lone
/// process, which any thread may call.
class Communicator {
 public:
  explicit Communicator(NodeShare node = {}) : node_(node) {}
  virtual ~Communicator() = default;

  virtual int rank() const { return 0; }
  virtual int size() const { return 1; }
  bool is_root() const { return rank() == 0; }
  const NodeShare& node() const { return node_; }

  /// Replaces the values by their sums over ranks, the same on every rank.
  virtual void sum(std::span<double> /*values*/) {}
  void sum(std::span<Complex> values) { sum({reinterpret_cast<double*>(values.data()), 2 * values.size()}); }
  double total(double value);
  /// Whether the condition holds on any rank, or on all.
  bool any(bool holds) { return total(holds ? 1 : 0) > 0; }
  bool all(bool holds) { return !any(!holds); }
  /// Every rank's items, in rank order. Ranks may give different numbers of them.
  template <class T>
  std::vector<T> all_gather(std::vector<T> own) {
    static_assert(std::is_trivially_copyable_v<T>);
    if (size() == 1) return own;
    const std::vector<Index> starts = running_totals(std::ssize(own));
    std::vector<T> items(starts.back());
    std::ranges::copy(own, items.begin() + starts[rank()]);
    for (int from = 0; from < size(); ++from)
      broadcast_from(from,
                     std::as_writable_bytes(std::span(items.begin() + starts[from], starts[from + 1] - starts[from])));
    return items;
  }
  /// Gives every rank the root's text.
  void broadcast(std::string& text);
  virtual void broadcast_from(int /*rank*/, std::span<std::byte> /*data*/) {}
  virtual void barrier() {}
  virtual std::unique_ptr<Transfers> transfers();
  /// Memory that all ranks see, if they are on one node and the system allows it; else null.
  virtual std::shared_ptr<std::byte> shared_memory(Index /*bytes*/) { return nullptr; }
  /// This rank's group, when `size` consecutive ranks form each. A group of one is a lone process.
  virtual std::unique_ptr<Communicator> group_of(int /*size*/) { return std::make_unique<Communicator>(node_); }

  /// Hands each rank's pieces to `consume` on the root, in rank order.
  void stream_to_root(std::span<const std::string_view> pieces, const std::function<void(std::string_view)>& consume);

  /// For a rank that met an error, whether or not others did. Exactly one rank calls `report`. Returns if all ranks
  /// failed; otherwise it ends the whole job with status 1.
  virtual void fail(const std::function<void()>& report) { report(); }

 private:
  /// For each rank, and one beyond the last, the sum of the counts of those before it.
  std::vector<Index> running_totals(Index count);

  NodeShare node_;
};

/// Cuts layers into `parts` consecutive slabs of nearly equal weight. Returns parts + 1 boundaries.
std::vector<Index> balanced_cuts(std::span<const double> weights, int parts);

}  // namespace aureole
