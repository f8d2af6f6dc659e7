#include "linalg/host_kernels.hpp"

#include "core/simd.hpp"

namespace aureole {
namespace AUREOLE_ISA {
namespace {

template <class T, int terms>
void combine_terms(Index count, const HostKernels::Source* sources, T* target) {
  // On interleaved numbers, a z = straight * z + crossed * (z with its parts exchanged).
  Simd<T> straight[terms + 1], crossed[terms + 1];
  const T* data[terms + 1];
  const Simd<T> alternating = by_lane<T>([](int i) { return i % 2 == 0 ? 1 : -1; }), ones = Simd<T>{} + 1;
  for (int t = 0; t < terms; ++t) {
    straight[t] = T(sources[t].factor.real()) * (sources[t].conjugated ? alternating : ones);
    crossed[t] = T(sources[t].factor.imag()) * (sources[t].conjugated ? ones : -alternating);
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
  static_assert(by_terms.size() == HostKernels::most_terms + 1);
  by_terms[terms](count, sources, static_cast<T*>(target));
}

template <class T>
Complex dot(Index count, const void* x, const void* y, bool conjugated) {
  Simd<T> straight{}, crossed{};
  for (Index i = 0; i < 2 * count; i += lanes<T>) {
    const Simd<T> a = load(static_cast<const T*>(x) + i), b = load(static_cast<const T*>(y) + i);
    for (const void* data : {x, y}) __builtin_prefetch(static_cast<const T*>(data) + i + 2 * count, 0, 2);
    straight += a * b;
    crossed += a * swap_pairs(b);
  }
  const double sign = conjugated ? 1 : -1;
  Complex sum = 0;
  for (int i = 0; i < lanes<T>; i += 2)
    sum += Complex{straight[i] + sign * straight[i + 1], crossed[i] - sign * crossed[i + 1]};
  return sum;
}

template <class From, class To>
void convert(Index count, const void* source, void* target) {
  for (Index i = 0; i < 2 * count; ++i) static_cast<To*>(target)[i] = To(static_cast<const From*>(source)[i]);
}

template <class T>
void multiply(Index voxels, const Sym3& block, const void* x_data, void* y_data, double factor,
              const void* addend_data) {
  using Z = std::complex<T>;
  Z t[6];
  for (int i = 0; i < 6; ++i) t[i] = Z(factor * block[i]);
  const auto* x = static_cast<const Z*>(x_data);
  const auto* addend = static_cast<const Z*>(addend_data);
  auto* y = static_cast<Z*>(y_data);
  const auto plus_addend = [&](Index i, Z value) { return addend == nullptr ? value : addend[i] + value; };
  Index i = 0;
  if (voxels > 2 && block.is_scalar()) {
    const Simd<T> crossed = t[0].imag() * by_lane<T>([](int lane) { return lane % 2 == 0 ? -1 : 1; });
    for (; i + lanes<T> / 2 <= 3 * voxels; i += lanes<T> / 2) {
      const Simd<T> z = load(reinterpret_cast<const T*>(x + i));
      const Simd<T> start = addend == nullptr ? Simd<T>{} : load(reinterpret_cast<const T*>(addend + i));
      store(reinterpret_cast<T*>(y + i), start + t[0].real() * z + crossed * swap_pairs(z));
    }
    for (; i < 3 * voxels; ++i) y[i] = plus_addend(i, t[0] * x[i]);
  }
  for (; i < 3 * voxels; i += 3) {
    const Z a = x[i], b = x[i + 1], c = x[i + 2];
    y[i] = plus_addend(i, t[0] * a + t[5] * b + t[4] * c);
    y[i + 1] = plus_addend(i + 1, t[5] * a + t[1] * b + t[3] * c);
    y[i + 2] = plus_addend(i + 2, t[4] * a + t[3] * b + t[2] * c);
  }
}

constexpr Index numbers_per_register = lanes<double> / 2;

template <int rows, int registers>
void product_tile(const MatrixProduct& p, Index row, Index column) {
  const Simd<double> signs = by_lane<double>([](int i) { return i % 2 == 0 ? -1 : 1; });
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
  constexpr int rows = lanes<double> == 8 ? 4 : 2;
  for (; column + registers * numbers_per_register <= p.columns; column += registers * numbers_per_register) {
    Index row = 0;
    for (; row + rows <= p.rows; row += rows) product_tile<rows, registers>(p, row, column);
    for (; row < p.rows; ++row) product_tile<1, registers>(p, row, column);
  }
  return column;
}

void matrix_product(const MatrixProduct& p) {
  for (Index column = product_columns<1>(p, product_columns<3>(p, product_columns<4>(p, 0))); column < p.columns;
       ++column) {
    for (Index row = 0; row < p.rows; ++row) {
      Complex sum = p.accumulate ? p.c[row * p.c_row_step + column] : 0;
      for (Index k = 0; k < p.inner; ++k)
        sum += p.a[row * p.a_row_step + k * p.a_inner_step] * p.b[k * p.b_row_step + column];
      p.c[row * p.c_row_step + column] = sum;
    }
  }
}

constexpr HostKernels kernels{{combine<float>, dot<float>, convert<double, float>, multiply<float>},
                              {combine<double>, dot<double>, convert<float, double>, multiply<double>},
                              matrix_product};

}  // namespace
}  // namespace AUREOLE_ISA

const HostKernels& HostKernels::AUREOLE_ISA() { return aureole::AUREOLE_ISA::kernels; }

}  // namespace aureole
