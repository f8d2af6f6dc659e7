// Over the images of a voxel, folding and unfolding are both a Walsh-Hadamard transform.
#include "linalg/fold_kernels.hpp"

#include "core/simd.hpp"

namespace aureole {
namespace AUREOLE_ISA {
namespace {

template <int count, class V>
[[gnu::always_inline]] inline void hadamard(V* values) {
  if constexpr (count > 1) {
    hadamard<count / 2>(values);
    hadamard<count / 2>(values + count / 2);
#pragma GCC unroll 4
    for (int i = 0; i < count / 2; ++i) {
      const V even = values[i] + values[i + count / 2];
      values[i + count / 2] = values[i] - values[i + count / 2];
      values[i] = even;
    }
  }
}

template <int count, class T, class V>
[[gnu::always_inline]] inline void store_first(T* to, V value) {
  if constexpr (count >= 4) {
    const auto four = __builtin_shufflevector(value, value, 0, 1, 2, 3);
    std::memcpy(to, &four, sizeof four);
  }
  if constexpr (count % 4 != 0) {
    const auto two = __builtin_shufflevector(value, value, count - 2, count - 1);
    std::memcpy(to + count - 2, &two, sizeof two);
  }
}

/// On the real numbers of each voxel from `first` on, as many as fit in a register.
template <class T, int count, bool folds, int first = 0>
void transform(const FoldJob& job) {
  constexpr int width = std::min(8, lanes<T>), used = std::min(width, 6 - first);
  using V = typename Register<T, width * sizeof(T)>::Type;
  V signs[count];  // a mirror reverses the component along its axis
  for (int image = 0; image < count; ++image) {
    for (int lane = 0; lane < width; ++lane) {
      signs[image][lane] = 1;
      for (int plane = 0; (1 << plane) < count; ++plane)
        signs[image][lane] *= (image >> plane & 1) != 0 && job.axes[plane] == (first + lane) / 2 ? -1 : 1;
    }
  }
  const Index direction = job.axes[0] == 0 ? -1 : 1;
  for (const FoldPiece& piece : job.pieces) {
    const double weight = std::sqrt(folds ? 1.0 / (count * piece.own_images) : double(piece.own_images) / count);
    T *in_whole[count], *in_part[count], factors[count];
    for (int n = 0; n < count; ++n) {
      in_whole[n] = static_cast<T*>(job.whole) + 6 * piece.images[n] + first;
      in_part[n] = job.parts[n] == nullptr ? nullptr : static_cast<T*>(job.parts[n]) + 6 * piece.first + first;
      factors[n] = T(weight * job.factors[n]);
    }
    for (Index at = 0, end = 6 * piece.count; at < end; at += 6) {
      const auto image = [&](int n) { return in_whole[n] + (n % 2 == 0 ? at : direction * at); };
      V values[count];
#pragma GCC unroll 8
      for (int n = 0; n < count; ++n) {
        V value{};
        if (folds || in_part[n] != nullptr) std::memcpy(&value, folds ? image(n) : in_part[n] + at, sizeof value);
        values[n] = folds ? signs[n] * value : factors[n] * value;
      }
      hadamard<count>(values);
#pragma GCC unroll 8
      for (int n = 0; n < count; ++n) {
        if (!folds) store_first<used>(image(n), signs[n] * values[n]);
        if (folds && in_part[n] != nullptr) store_first<used>(in_part[n] + at, factors[n] * values[n]);
      }
    }
  }
  if constexpr (first + used < 6) transform<T, count, folds, first + used>(job);
}

template <class T, bool folds>
constexpr std::array by_planes{transform<T, 2, folds>, transform<T, 4, folds>, transform<T, 8, folds>};

void run(const FoldJob& job, Precision precision, bool folds) {
  const auto& kernels = precision == Precision::fp32 ? (folds ? by_planes<float, true> : by_planes<float, false>)
                                                     : (folds ? by_planes<double, true> : by_planes<double, false>);
  kernels[job.axes.size() - 1](job);
}

constexpr FoldKernels fold_kernels{run};

}  // namespace
}  // namespace AUREOLE_ISA

const FoldKernels& FoldKernels::AUREOLE_ISA() { return aureole::AUREOLE_ISA::fold_kernels; }

}  // namespace aureole
