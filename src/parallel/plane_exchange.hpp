#pragma once

#include <functional>
#include <vector>

#include "core/memory.hpp"
#include "core/phase_timer.hpp"
#include "parallel/communicator.hpp"

namespace aureole {

/// Every rank holds its slab's part of every plane, and owns an even share of the planes whole.
struct PlaneLayout {
  Index planes = 0;
  std::vector<Index> cuts;  ///< Rank r's part fills bytes [cuts[r], cuts[r + 1]) of a whole plane.
  Index part_pitch = 0;     ///< Bytes from one plane's part to the next in this rank's array.
};

/// The layout of `planes` planes whose layers, `layer_bytes` each, the ranks hold between these cuts.
inline PlaneLayout layout_of_layers(Index planes, const std::vector<Index>& cuts, Index layer_bytes, int rank) {
  PlaneLayout layout{planes, cuts, (cuts[rank + 1] - cuts[rank]) * layer_bytes};
  for (Index& cut : layout.cuts) cut *= layer_bytes;
  return layout;
}

inline std::vector<Index> even_cuts(Index layers, int ranks) {
  std::vector<Index> cuts{0};
  for (int rank = 0; rank < ranks; ++rank) cuts.push_back(even_share(layers, ranks, rank).end);
  return cuts;
}

/// The all-to-all in the middle of a convolution, in rounds: while one batch of planes is processed, the next
/// arrives and the last goes home. Only three batches are ever held.
class PlaneExchange {
 public:
  /// Receives consecutive whole planes, `pitch` bytes apart.
  using Process = std::function<void(Range planes, std::byte* data, Index pitch)>;
  enum class Trip { one_way, round };

  PlaneExchange(Communicator& communicator, PhaseTimer& timer, bool may_share)
      : communicator_(communicator), timer_(timer), may_share_(may_share) {}

  Range owned(Index planes) const { return even_share(planes, communicator_.size(), communicator_.rank()); }

  /// Processes each owned plane, `batch` at a time. On a round trip the changed planes return to `parts`.
  void visit(const PlaneLayout& layout, std::byte* parts, Index batch, Trip trip, const Process& process);

  /// Room for all planes whole, if the ranks can share it; else null. Each rank then writes its parts in place.
  std::byte* shared_planes(Index bytes);
  /// The round trip for such planes, which moves nothing. `layout.part_pitch` is that of whole planes.
  void visit_shared(const PlaneLayout& layout, const Process& process);
  void barrier();

  static constexpr int batches_held = 3;

 private:
  Communicator& communicator_;
  PhaseTimer& timer_;
  Buffer batches_;
  bool may_share_;
  std::shared_ptr<std::byte> shared_;
  Index shared_bytes_ = 0;
};

}  // namespace aureole
