#include "results/expansion.hpp"

#include <cstring>

#include "physics/gauss_rule.hpp"
#include "physics/wigner.hpp"
#include "results/observable.hpp"

namespace aureole {
namespace {

constexpr std::size_t mueller_elements = std::tuple_size_v<MuellerMatrix>;

void add_multiple(MuellerMatrix& sum, double factor, const MuellerMatrix& term) {
  for (std::size_t i = 0; i < mueller_elements; ++i) sum[i] += factor * term[i];
}

void derive_expansion(const Config& /*config*/, Dataset& results, const std::string& ending) {
  if (!ending.empty()) return;
  const std::vector<MuellerMatrix> coefficients = PhaseMatrix(results).expansion();
  std::vector<double> degrees, values;
  degrees.reserve(coefficients.size());
  for (const MuellerMatrix& matrix : coefficients) {
    degrees.push_back(double(degrees.size()));
    values.append_range(matrix);
  }
  constexpr double resolved = 1e-6;
  const auto last_two = std::span(values).last(2 * mueller_elements);
  if (std::ranges::any_of(last_two, [](double value) { return std::abs(value) > resolved; })) {
    results.warn(
        fmt::format("-expansion: the coefficients have not died away at l = {}, so none is exact; raise -ntheta",
                    coefficients.size() - 1));
  }
  results.set({"expansion", "1",
               "Coefficients in generalised spherical functions, with 2l + 1 included: alpha1 to alpha4 on the "
               "diagonal, beta1 at 12 and beta2 at 34",
               Rule::ratio},
              {Axis::of("l", "", std::move(degrees)), results.axis("row"), results.axis("column")}, std::move(values));
}

}  // namespace

PhaseMatrix::PhaseMatrix(const Dataset& results) {
  for (const double theta : results.axis("theta").values) cosines_.push_back(std::cos(theta * degree));
  table_.resize(cosines_.size());
  std::memcpy(table_.data(), results.at("mueller").values.data(), table_.size() * sizeof(MuellerMatrix));
  const double mean = projected(0, 0, 1).front().front();
  for (MuellerMatrix& matrix : table_) {
    for (double& element : matrix) element /= mean;
  }
}

/// The barycentric formula: Berrut & Trefethen, SIAM Rev. 46, 501 (2004).
MuellerMatrix PhaseMatrix::at(double theta) const {
  const double x = std::cos(theta);
  MuellerMatrix sum{};
  double weights = 0;
  for (std::size_t j = 0; j < table_.size(); ++j) {
    if (x == cosines_[j]) return table_[j];
    const bool is_end = j == 0 || j + 1 == table_.size();
    const double weight = (j % 2 == 0 ? 1 : -1) * (is_end ? 0.5 : 1) / (x - cosines_[j]);
    add_multiple(sum, weight, table_[j]);
    weights += weight;
  }
  for (double& element : sum) element /= weights;
  return sum;
}

std::vector<MuellerMatrix> PhaseMatrix::projected(int m, int n, std::size_t count) const {
  std::vector<MuellerMatrix> coefficients(count);
  std::vector<double> functions(count);
  for (const auto [half_cosine, weight] : gauss_rule(int(table_.size() + count) / 2)) {
    const double theta = std::acos(2 * half_cosine);
    const MuellerMatrix matrix = at(theta);
    wigner_d(m, n, theta, functions);
    for (std::size_t l = 0; l < count; ++l)
      add_multiple(coefficients[l], double(2 * l + 1) * weight * functions[l], matrix);
  }
  return coefficients;
}

std::vector<MuellerMatrix> PhaseMatrix::legendre_moments() const { return projected(0, 0, table_.size()); }

/// Mishchenko, Travis & Lacis, Scattering, Absorption, and Emission of Light by Small Particles (2002), section 4.11.
/// I and V turn with the scattering plane as scalars, and Q +- iU with a spin of 2. P^l_02 is -d^l_02.
std::vector<MuellerMatrix> PhaseMatrix::expansion() const {
  const std::size_t count = table_.size();
  std::vector<MuellerMatrix> coefficients = projected(0, 0, count);
  const auto mixed = projected(0, 2, count), alike = projected(2, 2, count), opposite = projected(2, -2, count);
  constexpr std::size_t qq = 5, qu = 6, uq = 9, uu = 10;
  for (std::size_t l = 0; l < count; ++l) {
    MuellerMatrix& own = coefficients[l];
    for (const std::size_t i : {1, 2, 4, 7, 8, 11, 13, 14}) own[i] = -mixed[l][i];
    const double sum = alike[l][qq] + alike[l][uu], difference = opposite[l][qq] - opposite[l][uu];
    own[qq] = (sum + difference) / 2;
    own[uu] = (sum - difference) / 2;
    const double turn = alike[l][qu] - alike[l][uq], shear = opposite[l][qu] + opposite[l][uq];
    own[qu] = (shear + turn) / 2;
    own[uq] = (shear - turn) / 2;
  }
  return coefficients;
}

Index significant_degrees(std::span<const double> coefficients) {
  constexpr double rounding = 1e-10;
  const auto last = std::ranges::find_last_if(coefficients, [](double value) { return std::abs(value) > rounding; });
  return last.empty() ? 0 : (last.begin() - coefficients.begin()) / Index{mueller_elements} + 1;
}

bool has_phase_matrix(const Dataset& results) {
  // A list of orientations has no error of its rule.
  return results.contains("mueller") && results.contains("average_error");
}

extern const Observable matrix_expansion{.is_wanted = [](const Config& config) { return config.wanted.expansion; },
                                         .derive = derive_expansion,
                                         .is_sampled_from_far_field = true};

}  // namespace aureole
