#include "parallel/communicator.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace aureole {

double Communicator::total(double value) {
  sum(std::span(&value, 1));
  return value;
}

void Communicator::broadcast(std::string& text) {
  std::size_t length = text.size();
  broadcast_from(0, std::as_writable_bytes(std::span(&length, 1)));
  text.resize(length);
  broadcast_from(0, std::as_writable_bytes(std::span(text)));
}

std::vector<Index> Communicator::running_totals(Index count) {
  std::vector<double> totals(size() + 1);
  std::fill(totals.begin() + rank() + 1, totals.end(), double(count));
  sum(totals);
  return {totals.begin(), totals.end()};
}

std::unique_ptr<Transfers> Communicator::transfers() { throw std::logic_error("a lone process has no peers"); }

void Communicator::stream_to_root(std::span<const std::string_view> pieces,
                                  const std::function<void(std::string_view)>& consume) {
  if (is_root()) std::ranges::for_each(pieces, consume);
  if (size() == 1) return;
  constexpr int tag = 0;
  constexpr Index end_mark = -1;
  const auto link = transfers();
  Index length = 0;
  const auto length_bytes = std::as_writable_bytes(std::span(&length, 1));
  if (!is_root()) {
    for (const std::string_view piece : pieces) {
      length = Index(piece.size());
      link->send(0, tag, length_bytes);
      link->send(0, tag, std::as_bytes(std::span(piece)));
      link->wait();
    }
    length = end_mark;
    link->send(0, tag, length_bytes);
    link->wait();
    return;
  }
  std::string piece;
  for (int from = 1; from < size();) {
    link->receive(from, tag, length_bytes);
    link->wait();
    if (length == end_mark) {
      ++from;
      continue;
    }
    piece.resize(length);
    link->receive(from, tag, std::as_writable_bytes(std::span(piece)));
    link->wait();
    consume(piece);
  }
}

std::vector<Index> balanced_cuts(std::span<const double> weights, int parts) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<Index> cuts{0};
  Index layer = 0;
  double before = 0;
  for (int part = 1; part < parts; ++part) {
    while (layer < std::ssize(weights) && before + weights[layer] / 2 < total * part / parts)
      before += weights[layer++];
    cuts.push_back(layer);
  }
  cuts.push_back(std::ssize(weights));
  return cuts;
}

}  // namespace aureole
