// Lines are padded to L = 2 M and transformed at the half-step frequencies 2 pi (k + 1/2)/L, so that k and L - 1 - k
// are mirror images and the tensor's spectrum is kept for k < M only. A cyclic axis uses the even k alone, which
// are the frequencies of line_plan.hpp, after a phase ramp.
#include "matvec/fftw_convolution.hpp"

#include <ranges>
#include <utility>

#include "core/error.hpp"
#include "linalg/host_space.hpp"
#include "matvec/cyclic_tensor.hpp"
#include "matvec/fftw_plan.hpp"
#include "matvec/line_plan.hpp"
#include "matvec/octant.hpp"
#include "physics/substrate.hpp"

namespace aureole {
namespace {

/// Transforms in place the first `width` columns of an array of L rows, `pitch` apart.
class HalfStepFft {
 public:
  HalfStepFft(Index half, Index width, Index pitch)
      : half_(half),
        width_(width),
        pitch_(pitch),
        forward_({{2 * half, pitch}}, width, FftwPlan::Direction::forward),
        backward_({{2 * half, pitch}}, width, FftwPlan::Direction::backward) {
    for (Index j = 0; j < 2 * half; ++j) twist_.push_back(cis(-pi * double(j) / double(2 * half)));
  }

  void forward(Complex* data) const {
    for_elements(data, [&](Index j, Complex& value) { value *= twist_[j]; });
    forward_.run(data);
  }

  void backward(Complex* data) const {
    backward_.run(data);
    for_elements(data, [&](Index j, Complex& value) { value *= std::conj(twist_[j]); });
  }

  /// Completes the first M rows of tensors, given as in Octant, by their parity and the change of sign over a period.
  void forward_symmetric(Complex* data, const auto& octant, int table, int axis) const {
    for (Index i = 0; i < width_; ++i) {
      const bool odd = octant.is_odd(table, int(i % 6), axis);
      data[half_ * pitch_ + i] = odd ? std::exchange(data[i], 0) : 0;
      for (Index j = 1; j < half_; ++j) data[(2 * half_ - j) * pitch_ + i] = (odd ? 1.0 : -1.0) * data[j * pitch_ + i];
    }
    forward(data);
  }

 private:
  void for_elements(Complex* data, auto action) const {
    for (Index j = 0; j < 2 * half_; ++j) {
      for (Index i = 0; i < width_; ++i) action(j, data[j * pitch_ + i]);
    }
  }

  Index half_, width_, pitch_;
  std::vector<Complex> twist_;
  FftwPlan forward_, backward_;
};

template <class T>
class FftwConvolution final : public Convolution {
 public:
  FftwConvolution(const ConvolutionSpec& spec, HostWorkspace& workspace)
      : workspace_(workspace),
        context_(workspace.context),
        voxels_(workspace.voxels),
        m_(transform_lengths(spec, voxels_.box, smooth_lengths)),
        row_(3 * voxels_.box.x),
        owned_(workspace.exchange.owned(m_.y)),
        odd_axis_(spec.tensor->odd_axis()),
        along_x_(m_.x, 3, 3),
        along_y_(m_.y, row_, row_),
        along_z_(m_.z, row_, 6 * m_.x) {
    const PhaseTimer::Scope scope(context_.timer, Phase::tensor_transform);
    if (spec.cyclic != nullptr) {
      cyclic_ = spec.cyclic->layout;
      add_cyclic_spectra({spec, voxels_.box.z, m_.z});
    } else {
      const Octant octant(spec, voxels_.box, m_, context_.threads);
      for (int table = 0; table < octant.tables(); ++table) spectra_.push_back(spectrum(octant, table));
    }
    if (spec.circulant_root) std::ranges::transform(spectra_[0], spectra_[0].begin(), inverse);
  }

  void apply(const Vector& x, Vector& y, Complex factor, const Vector* addend) override {
    const PlaneLayout layout = layout_of_layers(m_.y, voxels_.cuts, 2 * row_ * sizeof(Complex), context_.ranks.rank());
    std::byte* const work = workspace_.work(m_.y * layout.part_pitch);
    const auto work_row = [&](Index layer, Index k) {
      const bool mirrored = k >= m_.y;
      return reinterpret_cast<Complex*>(work + folded(k, 1) * layout.part_pitch) + (2 * layer + mirrored) * row_;
    };
    const auto for_layers = [&](Phase phase, auto action) {
      const PhaseTimer::Scope scope(context_.timer, phase);
      context_.threads.for_each(voxels_.slab.size(), [&](Index i) {
        action(i, voxels_.layer(voxels_.slab.begin + i), zeros(2 * m_.y * row_));
      });
    };
    using Z = std::complex<T>;
    const auto ramp_y = [&](Complex* layer, double sign) {
      if (cyclic_) multiply_rows(layer, phase_ramp(sign * (cyclic_->twist_y - usual_twist), m_.y, voxels_.box.y), row_);
    };
    for_layers(Phase::product_forward, [&](Index i, std::span<const Run> runs, Complex* layer) {
      for (const Run& run : runs)
        std::copy_n(host_data<Z>(x) + 3 * run.offset, 3 * run.length, layer + run.y * row_ + Index{3} * run.x);
      ramp_y(layer, 1);
      along_y_.forward(layer);
      for (Index k = 0; k < 2 * m_.y; ++k) std::copy_n(layer + k * row_, row_, work_row(i, k));
    });
    {
      const PhaseTimer::Scope scope(context_.timer, Phase::product_planes);
      for_planes(layout, work, PlaneExchange::Trip::round, [&](Index ky, Complex* plane) {
        convolve_plane(plane, ky);
        convolve_plane(plane + row_, 2 * m_.y - 1 - ky);
      });
    }
    factor /= (cyclic_ ? 2 : 8) * cell_count(m_);
    for_layers(Phase::product_backward, [&](Index i, std::span<const Run> runs, Complex* layer) {
      for (Index k = 0; k < 2 * m_.y; ++k) std::copy_n(work_row(i, k), row_, layer + k * row_);
      along_y_.backward(layer);
      ramp_y(layer, -1);
      for (const Run& run : runs) {
        for (Index j = 0, at = 3 * run.offset; j < Index{3} * run.length; ++j, ++at) {
          host_data<Z>(y)[at] = Z(factor * layer[run.y * row_ + Index{3} * run.x + j]) +
                                (addend != nullptr ? host_data<Z>(*addend)[at] : 0);
        }
      }
    });
  }

 private:
  Index folded(Index k, int axis) const { return std::min(k, 2 * m_[axis] - 1 - k); }

  static void multiply_rows(Complex* rows, std::span<const Complex> factors, Index width) {
    for (Index i = 0; i < width * std::ssize(factors); ++i) rows[i] *= factors[i / width];
  }

  Complex* zeros(Index count) const {
    auto* const data = reinterpret_cast<Complex*>(workspace_.scratch(count * Index(sizeof(Complex))));
    std::fill_n(data, count, 0);
    return data;
  }

  void for_planes(const PlaneLayout& layout, std::byte* parts, PlaneExchange::Trip trip, auto action) {
    workspace_.exchange.visit(
        layout, parts, context_.threads.count(), trip, [&](Range planes, std::byte* data, Index pitch) {
          context_.threads.for_each(
              planes.size(), [&](Index i) { action(planes.begin + i, reinterpret_cast<Complex*>(data + i * pitch)); });
        });
  }

  /// By owned ky, kz and kx.
  std::vector<Sym3> spectrum(const Octant& octant, int table) {
    const int ranks = context_.ranks.size(), rank = context_.ranks.rank();
    const Index row = 6 * m_.x;
    const HalfStepFft along_x(m_.x, 6, 6), along_y(m_.y, row, row), along_z(m_.z, row, row);
    const PlaneLayout layout = layout_of_layers(m_.y, even_cuts(m_.z, ranks), row * Index(sizeof(Complex)), rank);
    std::byte* const work = workspace_.work(m_.y * layout.part_pitch);
    const Range layers = even_share(m_.z, ranks, rank);
    context_.threads.for_each(layers.size(), [&](Index i) {
      Complex* const layer = zeros(2 * m_.y * row);
      for (Index y = 0; y < m_.y; ++y)
        octant.row(table, y, layers.begin + i, {reinterpret_cast<Sym3*>(layer + y * row), std::size_t(m_.x)});
      along_y.forward_symmetric(layer, octant, table, 1);
      for (Index k = 0; k < m_.y; ++k)
        std::copy_n(layer + k * row, row, reinterpret_cast<Complex*>(work + k * layout.part_pitch) + i * row);
    });
    std::vector<Sym3> result(owned_.size() * m_.z * m_.x);
    for_planes(layout, work, PlaneExchange::Trip::one_way, [&](Index ky, const Complex* rows) {
      Complex* const plane = zeros(2 * (m_.z + 1) * row);
      Complex* const line = plane + 2 * m_.z * row;
      std::copy_n(rows, m_.z * row, plane);
      along_z.forward_symmetric(plane, octant, table, 2);
      for (Index kz = 0; kz < m_.z; ++kz) {
        std::copy_n(plane + kz * row, row, line);
        along_x.forward_symmetric(line, octant, table, 0);
        std::copy_n(reinterpret_cast<Sym3*>(line), m_.x, &result[((ky - owned_.begin) * m_.z + kz) * m_.x]);
      }
    });
    return result;
  }

  void add_cyclic_spectra(const CyclicPlanes& source) {
    const Index size = m_.z * m_.x;
    const HalfStepFft along_z(m_.z, 6 * m_.x, 6 * m_.x);
    const auto along_x = std::views::iota(Index{0}, m_.x) | std::ranges::to<std::vector>();
    spectra_.assign(source.tables(), std::vector<Sym3>(owned_.size() * size));
    context_.threads.for_each(owned_.size(), [&](Index i) {
      const Index ky = owned_.begin + i;
      const std::vector<Sym3> tables = source.plane((ky % 2 == 0 ? ky : 2 * m_.y - 1 - ky) / 2, along_x);
      for (int table = 0; table < source.tables(); ++table) {
        auto* const plane = reinterpret_cast<Sym3*>(zeros(12 * size));
        std::copy_n(&tables[table * size], size, plane);
        along_z.forward_symmetric(plane->data(), source, table, 2);
        std::copy_n(plane, size, &spectra_[table][i * size]);
      }
    });
  }

  Sym3 spectrum_at(int table, Int3 k) const {
    if (cyclic_ && k.x % 2 != 0) return {};
    if (cyclic_) k = {k.x / 2, folded(k.y, 1), k.z};
    Sym3 t = spectra_[table][((folded(k.y, 1) - owned_.begin) * m_.z + folded(k.z, 2)) * m_.x + folded(k.x, 0)];
    const auto sign = [&](int axis) { return k[axis] < m_[axis] ? 1.0 : -1.0; };
    for (int c = 0; c < 3; ++c) t[3 + c] *= sign((c + 1) % 3) * sign((c + 2) % 3);
    return scaled(t, (odd_axis_ >= 0 ? sign(odd_axis_) : 1) * (table == 2 ? sign(2) : 1));
  }

  void convolve_plane(Complex* rows, Index ky) const {
    const Index pitch = 6 * m_.x;
    const auto ramp_x = [&](double sign) {
      if (!cyclic_) return;
      std::vector<Complex> phases = phase_ramp(sign * (cyclic_->twist_x(ky / 2) - usual_twist), m_.x, voxels_.box.x);
      if (ky % 2 != 0) std::ranges::fill(phases, 0);
      for (Index z = 0; z < voxels_.box.z; ++z) multiply_rows(rows + 2 * z * row_, phases, 3);
    };
    ramp_x(1);
    if (cyclic_ && ky % 2 != 0) return;
    Complex* const plane = zeros(2 * m_.z * pitch);
    for (Index z = 0; z < voxels_.box.z; ++z) std::copy_n(rows + 2 * z * row_, row_, plane + z * pitch);
    along_z_.forward(plane);
    for (Index kz = 0; kz < m_.z; ++kz) {
      const std::array<Index, 2> pair{kz, 2 * m_.z - 1 - kz};
      const auto at = [&](int side, Index kx) -> CVec3& {
        return reinterpret_cast<CVec3*>(plane + pair[side] * pitch)[kx];
      };
      // Mirroring the field about layer (M - 1)/2 gives the opposite frequency, with this phase.
      const Complex phase = cis(-pi * (double(kz) + 0.5) * double(m_.z - 1) / double(m_.z));
      for (const Index k : pair) along_x_.forward(plane + k * pitch);
      for (Index kx = 0; kx < 2 * m_.x; ++kx) {
        const std::array fields{at(0, kx), at(1, kx)};
        for (int side = 0; side < 2; ++side) {
          const Int3 k{kx, ky, pair[side]};
          at(side, kx) = spectrum_at(0, k) * fields[side];
          if (spectra_.size() == 1) continue;
          const CVec3 image = (side == 0 ? phase : std::conj(phase)) * fields[1 - side];
          at(side, kx) = at(side, kx) + reflect(spectrum_at(1, k) + spectrum_at(2, k), image);
        }
      }
      for (const Index k : pair) along_x_.backward(plane + k * pitch);
    }
    along_z_.backward(plane);
    for (Index z = 0; z < voxels_.box.z; ++z) std::copy_n(plane + z * pitch, row_, rows + 2 * z * row_);
    ramp_x(-1);
  }

  HostWorkspace& workspace_;
  const Context& context_;
  const Voxels& voxels_;
  Int3 m_;
  Index row_;
  Range owned_;
  int odd_axis_;
  HalfStepFft along_x_, along_y_, along_z_;
  std::vector<std::vector<Sym3>> spectra_;
  std::optional<CyclicLayout> cyclic_;
};

}  // namespace

std::unique_ptr<Convolution> make_fftw_convolution(const ConvolutionSpec& spec, HostWorkspace& workspace) {
  if (spec.precision == Precision::fp32) return std::make_unique<FftwConvolution<float>>(spec, workspace);
  return std::make_unique<FftwConvolution<double>>(spec, workspace);
}

}  // namespace aureole
