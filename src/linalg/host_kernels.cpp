#include "linalg/host_kernels.hpp"

#include <vector>

#include "core/simd.hpp"

namespace aureole {
namespace AUREOLE_ISA {
namespace {

/// -value, value, -value, ...: with swap_pairs, it multiplies interleaved numbers by i value.
template <class V, class T>
V alternating(T value) {
  return shuffle<[](int i) { return i % 2 * int(sizeof(V) / sizeof(T)); }>(-value - V{}, value - V{});
}

template <class T, int terms>
void combine_terms(Index count, const HostKernels::Source* sources, T* target) {
  // On interleaved numbers, a z = straight * z + crossed * (z with its parts exchanged).
  Simd<T> straight[terms + 1], crossed[terms + 1];
  const T* data[terms + 1];
  const Simd<T> conjugating = alternating<Simd<T>>(T(-1)), ones = Simd<T>{} + 1;
  for (int t = 0; t < terms; ++t) {
    straight[t] = T(sources[t].factor.real()) * (sources[t].conjugated ? conjugating : ones);
    crossed[t] = T(sources[t].factor.imag()) * (sources[t].conjugated ? ones : -conjugating);
    data[t] = static_cast<const T*>(sources[t].data);
  }
  for (Index i = 0; i < 2 * count; i += lanes<T>) {
    Simd<T> sum{};
    for (int t = 0; t < terms; ++t) {
      const Simd<T> z = load(data[t] + i);
      __builtin_prefetch(data[t] + i + 2 * count, 0, 2);  // the next block: hardware stops at the end of a page
      sum += straight[t] * z;
      sum += crossed[t] * swap_pairs(z);
    }
    store(target + i, sum);
  }
}

template <class T>
void combine(Index count, const HostKernels::Source* sources, int terms, void* target) {
  constexpr std::array by_terms{combine_terms<T, 0>, combine_terms<T, 1>, combine_terms<T, 2>, combine_terms<T, 3>,
                                combine_terms<T, 4>, combine_terms<T, 5>, combine_terms<T, 6>};
  static_assert(by_terms.size() == HostKernels::max_terms + 1);
  by_terms[terms](count, sources, static_cast<T*>(target));
}

/// A dot product from the sums of a * b and of a * swap_pairs(b).
template <class T>
Complex finish_dot(Simd<T> straight, Simd<T> crossed, bool conjugated) {
  const double sign = conjugated ? 1 : -1;
  Complex sum = 0;
  for (int i = 0; i < lanes<T>; i += 2)
    sum += Complex{straight[i] + sign * straight[i + 1], crossed[i] - sign * crossed[i + 1]};
  return sum;
}

template <class T>
Complex dot(Index count, const void* x, const void* y, bool conjugated) {
  Simd<T> straight[2]{}, crossed[2]{};  // two sets of sums hide the latency of an addition
  const auto add = [&](Index i, int set) {
    const Simd<T> a = load(static_cast<const T*>(x) + i), b = load(static_cast<const T*>(y) + i);
    for (const void* data : {x, y}) __builtin_prefetch(static_cast<const T*>(data) + i + 2 * count, 0, 2);
    straight[set] += a * b;
    crossed[set] += a * swap_pairs(b);
  };
  Index i = 0;
  for (; i + 2 * lanes<T> <= 2 * count; i += 2 * lanes<T>) {
    add(i, 0);
    add(i + lanes<T>, 1);
  }
  if (i < 2 * count) add(i, 0);
  return finish_dot<T>(straight[0] + straight[1], crossed[0] + crossed[1], conjugated);
}

constexpr int tile_rows = lanes<double> == 8 ? 4 : 2;  // what the registers hold

template <class T>
void dots(Range part, HostKernels::Columns left, HostKernels::Columns right, bool conjugated, bool lower,
          Complex* sums) {
  constexpr int tile_columns = 2;
  const Index rows = std::ssize(left), columns = std::ssize(right);
  for (Index row = 0; row < rows; row += tile_rows) {
    for (Index column = 0; column < (lower ? std::min(columns, row + tile_rows) : columns); column += tile_columns) {
      const T *a[tile_rows], *b[tile_columns];  // a tile at the edge repeats the last vector
      for (int i = 0; i < tile_rows; ++i) a[i] = static_cast<const T*>(left[std::min(row + i, rows - 1)]);
      for (int j = 0; j < tile_columns; ++j) b[j] = static_cast<const T*>(right[std::min(column + j, columns - 1)]);
      Simd<T> straight[tile_rows][tile_columns]{}, crossed[tile_rows][tile_columns]{};
      for (Index at = 2 * part.begin; at < 2 * part.end; at += lanes<T>) {
        for (int j = 0; j < tile_columns; ++j) {
          const Simd<T> value = load(b[j] + at), swapped = swap_pairs(value);
          for (int i = 0; i < tile_rows; ++i) {
            straight[i][j] += load(a[i] + at) * value;
            crossed[i][j] += load(a[i] + at) * swapped;
          }
        }
      }
#pragma GCC unroll 8
      for (int n = 0; n < tile_rows * tile_columns; ++n) {
        const int i = n / tile_columns, j = n % tile_columns;
        if (row + i < rows && column + j < columns)
          sums[(row + i) * columns + column + j] += finish_dot<T>(straight[i][j], crossed[i][j], conjugated);
      }
    }
  }
}

template <class T, int rows, int registers>
void mix_tile(Index at, HostKernels::Columns sources, const T* factors, Index step, void* const* targets,
              bool accumulate) {
  Simd<T> straight[rows][registers]{}, crossed[rows][registers]{};
  for (const void* source : sources) {
    for (int j = 0; j < registers; ++j) {
      const Simd<T> value = load(static_cast<const T*>(source) + at + j * lanes<T>);
      for (int i = 0; i < rows; ++i) {
        straight[i][j] += factors[2 * i] * value;
        crossed[i][j] += factors[2 * i + 1] * value;
      }
    }
    factors += step;
  }
  const Simd<T> signs = alternating<Simd<T>>(T(1));
#pragma GCC unroll 12
  for (int n = 0; n < rows * registers; ++n) {
    const int i = n / registers, j = n % registers;
    T* const target = static_cast<T*>(targets[i]) + at + j * lanes<T>;
    store(target, straight[i][j] + signs * swap_pairs(crossed[i][j]) + (accumulate ? load(target) : Simd<T>{}));
  }
}

template <class T>
void mix(Range part, HostKernels::Columns sources, const Complex* factors, std::span<void* const> targets,
         bool accumulate) {
  const std::vector<std::complex<T>> rounded(factors, factors + sources.size() * targets.size());
  const Index count = std::ssize(targets);
  Index at = 2 * part.begin;
  const auto sweep = [&]<int registers>(std::integral_constant<int, registers>) {
    for (; at + registers * lanes<T> <= 2 * part.end; at += registers * lanes<T>) {
      for (Index i = 0; i < count;) {
        const bool whole = i + tile_rows <= count;
        (whole ? mix_tile<T, tile_rows, registers> : mix_tile<T, 1, registers>)(at, sources,
                                                                                reinterpret_cast<const T*>(&rounded[i]),
                                                                                2 * count, &targets[i], accumulate);
        i += whole ? tile_rows : 1;
      }
    }
  };
  sweep(std::integral_constant<int, 3>{});
  sweep(std::integral_constant<int, 1>{});
}

template <class From, class To>
void convert(Index count, const void* source, void* target) {
  for (Index i = 0; i < 2 * count; ++i) static_cast<To*>(target)[i] = To(static_cast<const From*>(source)[i]);
}

/// y = addend + t x on the numbers from `at` on, while they fill a register of this type. Returns where it stopped.
template <class V, class T>
Index scale(Index at, Index end, T real, T imaginary, const T* x, T* y, const T* addend) {
  constexpr Index width = sizeof(V) / sizeof(T);
  const V crossed = alternating<V>(imaginary);
  for (; at + width <= end; at += width) {
    V z, sum{};
    std::memcpy(&z, x + at, sizeof z);
    if (addend != nullptr) std::memcpy(&sum, addend + at, sizeof sum);
    sum += real * z;
    sum += crossed * swap_pairs(z);
    std::memcpy(y + at, &sum, sizeof sum);
  }
  return at;
}

/// Every voxel is rounded alike, wherever it lies in its run: a mirrored product needs fields that are symmetric to the
/// last bit.
template <class T>
[[gnu::always_inline]] inline void multiply_run(Index voxels, const HostKernels::MaterialTensor<T>& block, const T* x,
                                                T* y, double factor, const T* addend) {
  using One = typename Register<T, 2 * sizeof(T)>::Type;
  using Two = typename Register<T, 4 * sizeof(T)>::Type;
  const auto& elements = block.elements;
  if (block.is_scalar) {
    const T real = T(factor) * elements[0].real(), imaginary = T(factor) * elements[0].imag();
    scale<One>(scale<Simd<T>>(0, 6 * voxels, real, imaginary, x, y, addend), 6 * voxels, real, imaginary, x, y, addend);
    return;
  }
  for (Index at = 0; at < 6 * voxels; at += 6) {
    const auto rows = [&](auto by_real, int first, const std::array<int, 3>& by_column) {
      using V = decltype(by_real);
      V by_imaginary{}, sum{}, part;
#pragma GCC unroll 3
      for (int j = 0; j < 3; ++j) {
        std::memcpy(&part, &elements[by_column[j]], sizeof part);
        by_real += x[at + 2 * j] * part;
        by_imaginary += x[at + 2 * j + 1] * part;
      }
      if (addend != nullptr) std::memcpy(&sum, addend + at + 2 * first, sizeof sum);
      return sum + T(factor) * by_real + alternating<V>(T(factor)) * swap_pairs(by_imaginary);
    };
    const Two upper = rows(Two{}, 0, {0, 1, 3});
    const One lower = rows(One{}, 2, {3, 4, 5});
    std::memcpy(y + at, &upper, sizeof upper);
    std::memcpy(y + at + 4, &lower, sizeof lower);
  }
}

template <class T>
void multiply(std::span<const Run> runs, const void* blocks, const void* x, void* y, double factor,
              const void* addend) {
  for (const Run& run : runs) {
    const Index at = 6 * run.offset;
    multiply_run(run.length, static_cast<const HostKernels::MaterialTensor<T>*>(blocks)[run.material],
                 static_cast<const T*>(x) + at, static_cast<T*>(y) + at, factor,
                 addend == nullptr ? nullptr : static_cast<const T*>(addend) + at);
  }
}

constexpr Index numbers_per_register = lanes<double> / 2;

template <int rows, int registers>
void product_tile(const MatrixProduct& p, Index row, Index column) {
  const Simd<double> signs = alternating<Simd<double>>(1.0);
  const auto c = [&](int i, int j) {
    return reinterpret_cast<double*>(p.c + (row + i) * p.c_row_step + column + j * numbers_per_register);
  };
  Simd<double> sums[rows][registers];
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < registers; ++j) sums[i][j] = p.accumulate ? load(c(i, j)) : Simd<double>{};
  }
  for (Index k = 0; k < p.inner; ++k) {
    for (int j = 0; j < registers; ++j) {
      const Simd<double> b =
          load(reinterpret_cast<const double*>(p.b + k * p.b_row_step + column + j * numbers_per_register));
      const Simd<double> turned = signs * swap_pairs(b);
      for (int i = 0; i < rows; ++i) {
        const Complex a = p.a[(row + i) * p.a_row_step + k * p.a_inner_step];
        sums[i][j] += a.real() * b;
        sums[i][j] += a.imag() * turned;
      }
    }
  }
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < registers; ++j) store(c(i, j), sums[i][j]);
  }
}

template <int registers>
Index product_columns(const MatrixProduct& p, Index column) {
  for (; column + registers * numbers_per_register <= p.columns; column += registers * numbers_per_register) {
    Index row = 0;
    for (; row + tile_rows <= p.rows; row += tile_rows) product_tile<tile_rows, registers>(p, row, column);
    for (; row < p.rows; ++row) product_tile<1, registers>(p, row, column);
  }
  return column;
}

void matrix_product(const MatrixProduct& p) {
  for (Index column = product_columns<1>(p, product_columns<2>(p, product_columns<3>(p, product_columns<4>(p, 0))));
       column < p.columns; ++column) {
    for (Index row = 0; row < p.rows; ++row) {
      Complex sum = p.accumulate ? p.c[row * p.c_row_step + column] : 0;
      for (Index k = 0; k < p.inner; ++k)
        sum += p.a[row * p.a_row_step + k * p.a_inner_step] * p.b[k * p.b_row_step + column];
      p.c[row * p.c_row_step + column] = sum;
    }
  }
}

template <class T, class Other>
constexpr HostKernels::Loops loops{combine<T>, dot<T>, convert<Other, T>, multiply<T>, dots<T>, mix<T>};

constexpr HostKernels kernels{loops<float, double>, loops<double, float>, matrix_product};

}  // namespace
}  // namespace AUREOLE_ISA

const HostKernels& HostKernels::AUREOLE_ISA() { return aureole::AUREOLE_ISA::kernels; }

}  // namespace aureole
