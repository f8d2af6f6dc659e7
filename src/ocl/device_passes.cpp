#include "ocl/device_passes.hpp"

#include <clblast.h>

#include <algorithm>
#include <deque>
#include <numeric>

namespace aureole {
namespace {

// As in vectors.cl.
constexpr Index elements_per_item = 4;
constexpr std::size_t max_dots = 7;

/// What one launch does of a pass.
struct PassPiece {
  std::vector<const Pass::Update*> updates;
  std::vector<std::size_t> dots;  // their numbers in the pass
  std::size_t operands = 0;
};

/// Labels vectors alike if a chain of updates and dot products connects them.
class Connections {
 public:
  explicit Connections(const Pass& pass) {
    for (const auto& [target, terms] : pass.updates) {
      for (const Term& term : terms) connect(target, term.vector);
    }
    for (const Pass::Dot& dot : pass.dots) connect(dot.left, dot.right);
  }

  std::size_t label(const Vector* x) {
    const std::size_t place = std::ranges::find(vectors_, x) - vectors_.begin();
    if (place == vectors_.size()) {
      vectors_.push_back(x);
      labels_.push_back(place);
    }
    return labels_[place];
  }

 private:
  void connect(const Vector* x, const Vector* y) {
    const std::size_t kept = label(x), dropped = label(y);
    std::ranges::replace(labels_, dropped, kept);
  }

  std::vector<const Vector*> vectors_;
  std::vector<std::size_t> labels_;
};

/// Independent lists of pieces, each small enough for a launch.
std::vector<std::vector<PassPiece>> cut_into_pieces(const Pass& pass) {
  Connections connections(pass);
  std::vector<std::size_t> labels;
  std::vector<std::vector<PassPiece>> lists;
  const auto piece_for = [&](const Vector* x, std::size_t operands) -> PassPiece& {
    const std::size_t label = connections.label(x), place = std::ranges::find(labels, label) - labels.begin();
    if (place == labels.size()) {
      labels.push_back(label);
      lists.emplace_back(1);
    }
    std::vector<PassPiece>& list = lists[place];
    if (list.back().operands + operands > Operands::max_buffers || list.back().dots.size() == max_dots)
      list.emplace_back();
    list.back().operands += operands;
    return list.back();
  };
  for (const Pass::Update& update : pass.updates)
    piece_for(update.target, 1 + update.terms.size()).updates.push_back(&update);
  for (std::size_t i = 0; i < pass.dots.size(); ++i) piece_for(pass.dots[i].left, 2).dots.push_back(i);
  return lists;
}

Launch launch_of(const PassPiece& piece, const Pass& pass, Precision precision, Device& device, Index groups,
                 PartialSums& sums) {
  Operands operands;
  const auto add = [&](const Vector& x, int flags) {
    operands.add(array_of(x), flags | (x.precision != precision ? Operands::narrow : 0));
  };
  operands.add_word(std::accumulate(piece.updates.begin(), piece.updates.end(), Index{0},
                                    [](Index steps, auto* update) { return steps + 1 + std::ssize(update->terms); }));
  operands.add_word(std::ssize(piece.dots));
  for (const Pass::Update* update : piece.updates) {
    for (const auto& [factor, x, conjugated] : update->terms) {
      add(*x, conjugated ? Operands::conjugated : 0);
      operands.add(Scalar(factor, precision));
    }
    add(*update->target, Operands::stored);
    operands.add(Scalar(0.0, precision));
  }
  for (const std::size_t number : piece.dots) {
    const auto& [left, right, conjugated] = pass.dots[number];
    add(*left, conjugated ? Operands::conjugated : 0);
    add(*right, 0);
  }
  return std::move(operands).launch(device.vector_kernel(precision, "pass"), groups, device.usual_group, sums.bytes());
}

}  // namespace

bool has_vector_in(const Pass& pass, Precision precision) {
  const auto in_update = [=](const Pass::Update& update) {
    return update.target->precision == precision ||
           std::ranges::any_of(update.terms, [=](const Term& term) { return term.vector->precision == precision; });
  };
  return std::ranges::any_of(pass.updates, in_update) ||
         std::ranges::any_of(pass.dots, [=](const Pass::Dot& dot) { return dot.left->precision == precision; });
}

std::vector<Complex> run_pass(Device& device, Index size, const Pass& pass) {
  constexpr Index groups_per_unit = 8;
  const Index groups = std::clamp<Index>(ceil_div(size, elements_per_item * device.usual_group), 1,
                                         groups_per_unit * device.compute_units);
  const Precision precision = has_vector_in(pass, Precision::fp64) ? Precision::fp64 : Precision::fp32;
  const auto lists = cut_into_pieces(pass);
  std::deque<std::pair<const PassPiece*, PartialSums>> results;
  device.queue.side_by_side(std::ssize(lists), [&](Index j) {
    for (const PassPiece& piece : lists[j]) {
      PartialSums& sums = results.emplace_back(&piece, PartialSums(groups, std::ssize(piece.dots), precision)).second;
      Launch launch = launch_of(piece, pass, precision, device, groups, sums);
      launch.add(cl_long{size});
      device.queue.record(std::move(launch));
    }
  });
  std::vector<Complex> dots(pass.dots.size());
  if (dots.empty()) return dots;
  device.finish();
  for (const auto& [piece, sums] : results) {
    for (std::size_t i = 0; const Complex total : sums.totals()) dots[piece->dots[i++]] = total;
  }
  return dots;
}

std::optional<std::vector<Complex>> run_blas_pass(Device& device, Index size, const Pass& pass) {
  // CLBlast mixes no precisions, and would add up a whole vector in single.
  if (pass.updates.size() + pass.dots.size() != 1 || size == 0 || has_vector_in(pass, Precision::fp32))
    return std::nullopt;
  if (pass.dots.empty()) {
    const auto& [target, terms] = pass.updates.front();
    if (terms.size() != 2 || terms[0].vector != target || terms[0].factor != 1.0 || terms[0].conjugated ||
        terms[1].conjugated)
      return std::nullopt;
    const DeviceArray x = array_of(*terms[1].vector), y = array_of(*target);
    device.call({x, y}, [=, factor = terms[1].factor](Commands& commands) {
      cl_event event = nullptr;
      check(
          cl_int(clblast::Axpy(size, factor, commands.alone(*x), 0, 1, commands.alone(*y), 0, 1, &commands(), &event)),
          "adding vectors");
      return event;
    });
    return std::vector<Complex>{};
  }
  const Pass::Dot& dot = pass.dots.front();
  const DeviceArray x = array_of(*dot.left), y = array_of(*dot.right), result = device.allocate(sizeof(Complex));
  const auto routine = dot.conjugated ? clblast::Dotc<Complex> : clblast::Dotu<Complex>;
  device.call({x, y, result}, [=](Commands& commands) {
    cl_event event = nullptr;
    check(cl_int(routine(size, commands.alone(*result), 0, commands.alone(*x), 0, 1, commands.alone(*y), 0, 1,
                         &commands(), &event)),
          "taking a dot product");
    return event;
  });
  std::vector<Complex> sum(1);
  device.read(result, std::as_writable_bytes(std::span(sum)));
  return sum;
}

}  // namespace aureole
