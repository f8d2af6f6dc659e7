#include "linalg/host_space.hpp"

#include <cstring>

namespace aureole {
namespace {

constexpr Index block_bytes = 4096;  // all the vectors of a pass stay in the first-level cache

constexpr Index task_voxels = 1 << 12;

template <class T>
void lay_out(std::span<const Sym3> by_material, std::byte* data) {
  for (auto* block = reinterpret_cast<HostKernels::MaterialTensor<T>*>(data); const Sym3& t : by_material) {
    using Z = std::complex<T>;
    *block++ = {{Z(t[0]), Z(t[5]), Z(t[1]), Z(t[4]), Z(t[3]), Z(t[2])}, t.is_scalar()};
  }
}

Index bytes_per_material(Precision precision) {
  return precision == Precision::fp32 ? sizeof(HostKernels::MaterialTensor<float>)
                                      : sizeof(HostKernels::MaterialTensor<double>);
}

std::byte* element(const Vector& x, Index i) { return host_data(x) + i * complex_bytes(x.precision); }

class HostRevolver final : public Revolver {
 public:
  HostRevolver(const RevolvedSites& sites, Threads& threads) : sites_(sites), threads_(threads) {}

  void fill(std::span<const Vec3> amplitudes, std::span<const Complex> turns, Vector& x) const override {
    CVec3* const values = host_data<CVec3>(x);
    threads_.for_ranges(std::ssize(sites_.of_voxel), task_voxels, [&](Range task) {
      for (Index i = task.begin; i < task.end; ++i) {
        const auto [circle, azimuth] = sites_.of_voxel[i];
        const Vec3& a = amplitudes[circle];
        const Complex t = turns[azimuth], across = Complex{a.x * t.real(), a.y * t.imag()} * sites_.azimuths[azimuth];
        values[i] = {across.real(), across.imag(), a.z * t.real()};
      }
    });
  }

 private:
  const RevolvedSites& sites_;
  Threads& threads_;
};

}  // namespace

HostSpace::HostSpace(const Context& context, const Voxels& voxels, InstructionSet set)
    : context_(context),
      voxels_(voxels),
      kernels_(kernels_for<HostKernels>(set)),
      padded_size_(round_up(3 * voxels.count, HostKernels::granule)) {
  for (const Run& run : voxels.runs) {
    if (layers_.empty() || layers_.back() != run.z) layers_.push_back(run.z);
  }
}

void HostSpace::pair_layers() {
  std::ranges::stable_sort(layers_, {}, [&](Index z) { return std::abs(2 * z + 1 - voxels_.box.z); });
}

Vector HostSpace::make(Precision precision) {
  const Index room = padded_size_ + 1;  // a folding reads one number further
  Vector x{precision, std::make_unique<HostStorage>(room * complex_bytes(precision))};
  std::fill(element(x, 3 * voxels_.count), element(x, room), std::byte{0});
  return x;
}

void HostSpace::update(const Pass::Update& update, Range block) const {
  const Precision precision = update.target->precision;
  const HostKernels::Loops& loops = kernels_.in(precision);
  HostKernels::Source sources[HostKernels::max_terms];
  alignas(64) std::byte converted[HostKernels::max_terms][2 * block_bytes];
  int count = 0;
  for (const Term& term : update.terms) {
    if (count == HostKernels::max_terms) throw std::logic_error("too many terms in one update");
    const std::byte* data = element(*term.vector, block.begin);
    if (term.vector->precision != precision) {
      loops.convert(block.size(), data, converted[count]);
      data = converted[count];
    }
    sources[count++] = {term.factor, data, term.conjugated};
  }
  loops.combine(block.size(), sources, count, element(*update.target, block.begin));
}

std::vector<Complex> HostSpace::run(const Pass& pass) {
  const PhaseTimer::Scope scope(context_.timer, Phase::vectors);
  const Vector& any = pass.updates.empty() ? *pass.dots.front().left : *pass.updates.front().target;
  const Index block_size = block_bytes / complex_bytes(any.precision), dots = std::ssize(pass.dots);
  const Index min_task = std::ssize(pass.updates) + dots < 8 ? 1 << 11 : 1 << 9;
  const Index task_size = std::clamp<Index>(round_up(padded_size_ / 256, 1 << 9), min_task, 1 << 16);
  std::vector<Complex> partial(ceil_div(padded_size_, task_size) * dots);
  context_.threads.for_ranges(padded_size_, task_size, [&](Range task) {
    std::vector<Complex> sums(dots);
    for (Index at = task.begin; at < task.end; at += block_size) {
      const Range block{at, std::min(task.end, at + block_size)};
      for (const Pass::Update& step : pass.updates) update(step, block);
      for (Index i = 0; i < dots; ++i) {
        const auto& [left, right, conjugated] = pass.dots[i];
        sums[i] += kernels_.in(left->precision).dot(block.size(), element(*left, at), element(*right, at), conjugated);
      }
    }
    std::ranges::copy(sums, partial.begin() + task.begin / task_size * dots);
  });
  std::vector<Complex> sums(dots);
  for (std::size_t i = 0; i < partial.size(); ++i) sums[i % dots] += partial[i];
  return sums;
}

void HostSpace::write(std::span<const Complex> values, Vector& x) { std::ranges::copy(values, host_data<Complex>(x)); }

std::vector<Complex> HostSpace::read(const Vector& x) {
  return {host_data<Complex>(x), host_data<Complex>(x) + 3 * voxels_.count};
}

MaterialTensors HostSpace::make_tensors(std::span<const Sym3> by_material, Precision precision) {
  auto storage = std::make_unique<HostStorage>(std::ssize(by_material) * bytes_per_material(precision));
  (precision == Precision::fp32 ? lay_out<float> : lay_out<double>)(by_material, storage->buffer.data());
  return {std::move(storage)};
}

void HostSpace::multiply(const MaterialTensors& blocks, const Vector& x, Vector& y, double factor,
                         const Vector* addend) {
  const PhaseTimer::Scope scope(context_.timer, Phase::vectors);
  const std::byte* const by_material = static_cast<const HostStorage&>(*blocks.storage).buffer.data();
  const Index layers = std::ssize(layers_), shares = 1 + voxels_.count / (1 + layers * task_voxels);  // of each layer
  context_.threads.for_ranges(layers * shares, 1 + layers * task_voxels / (1 + voxels_.count), [&](Range task) {
    for (Index i = task.begin; i < task.end; ++i) {
      const std::span<const Run> runs = voxels_.layer(layers_[i / shares]);
      const Range share = even_share(std::ssize(runs), shares, i % shares);
      kernels_.in(x.precision)
          .multiply(runs.subspan(share.begin, share.size()), by_material, host_data(x), host_data(y), factor,
                    addend == nullptr ? nullptr : host_data(*addend));
    }
  });
}

void HostSpace::fill(std::span<const SeparableField> fields, Vector& x) {
  context_.threads.for_ranges(voxels_.count, task_voxels, [&](Range task) {
    CVec3* const values = host_data<CVec3>(x);
    std::fill(values + task.begin, values + task.end, CVec3{});
    for (const auto& [amplitude, along] : fields) {
      std::pair row{-1, -1};  // at a smooth boundary it has a run for each voxel
      CVec3 in_row;
      voxels_.for_runs(task, [&](const Run& run) {
        if (row != std::pair(run.y, run.z)) in_row = along[1][run.y] * along[2][run.z] * amplitude;
        row = {run.y, run.z};
        for (Index i = 0; i < run.length; ++i)
          values[run.offset + i] = values[run.offset + i] + along[0][run.x + i] * in_row;
      });
    }
  });
}

std::unique_ptr<Revolver> HostSpace::revolver(const RevolvedSites& sites) {
  return std::make_unique<HostRevolver>(sites, context_.threads);
}

std::vector<Complex> HostSpace::contract(const Vector& x, const std::array<Matrix, 3>& along) {
  const Matrix &by_x = along[0], &by_y = along[1], &by_z = along[2];
  const Index nx = voxels_.box.x, ny = voxels_.box.y, layers = voxels_.slab.size();
  const Index row = 3 * nx, line = 3 * by_y.rows, plane = by_x.rows * line;
  std::vector<Complex> planes(layers * plane), result(by_z.rows * plane);
  context_.threads.for_each(layers, [&](Index z) {
    std::vector<Complex> layer(ny * row), summed(by_y.rows * row), transposed(nx * line);
    for (const Run& run : voxels_.layer(voxels_.slab.begin + z)) {
      std::copy_n(host_data<Complex>(x) + 3 * run.offset, 3 * run.length, &layer[run.y * row + Index{3} * run.x]);
    }
    kernels_.matrix_product({by_y.rows, row, ny, by_y.values.data(), ny, 1, layer.data(), row, summed.data(), row});
    for (Index b = 0; b < by_y.rows; ++b) {
      for (Index i = 0; i < nx; ++i) std::copy_n(&summed[b * row + 3 * i], 3, &transposed[i * line + 3 * b]);
    }
    kernels_.matrix_product(
        {by_x.rows, line, nx, by_x.values.data(), nx, 1, transposed.data(), line, &planes[z * plane], line});
  });
  if (layers == 0) return result;
  context_.threads.for_ranges(plane, 256, [&](Range part) {
    kernels_.matrix_product({by_z.rows, part.size(), layers, by_z.values.data(), layers, 1, &planes[part.begin], plane,
                             &result[part.begin], plane});
  });
  return result;
}

}  // namespace aureole
