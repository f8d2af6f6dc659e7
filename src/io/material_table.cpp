// Optical constants in columns.
#include <fmt/ranges.h>

#include <algorithm>

#include "core/names.hpp"
#include "core/number_rows.hpp"
#include "core/text.hpp"
#include "io/material_formats.hpp"

namespace aureole {
namespace {

constexpr int spectral_slot = 0, real_slot = 1, imaginary_slot = 2;

constexpr TableQuantity optical_quantities[] = {
    {"wavelength", "wavelength wavelengths waveleng wavelen wavel wave wav wvl wlen wl w lambda lambda0 lamda lam l",
     spectral_slot, Dimension::length},
    {"wavelength", "wavl", spectral_slot, Dimension::length, 1, 0, "um"},  // the ARIA archive's
    {"energy", "energy e hv hnu hw homega hbaromega", spectral_slot, Dimension::energy},
    {"wavenumber", "wavenumber wavenumbers wavenum wavn wn", spectral_slot, Dimension::wavenumber, 1, 0, "cm-1"},
    {"frequency", "frequency freq f", spectral_slot, Dimension::frequency},
    {"wavelength or energy", "spectral nu omega", spectral_slot, Dimension::spectral},
    {"n",
     "n ren nr rem mr reindex refractiveindex rerefractiveindex indexrefractive reindexrefractive "
     "refractiveindexn indexrefractiven indexn ri reri",
     real_slot},
    {"n - 1", "nminus1 renminus1 remminus1 nrminus1", real_slot, Dimension::none, 1, 1},
    {"delta = 1 - n", "delta", real_slot, Dimension::none, -1, 1},
    {"real part", "re", real_slot},
    {"eps1", "eps eps1 e1 epsr er reeps ree reeps1 epseps1", real_slot},
    {"eps1 - 1", "eps1minus1 e1minus1 reepsminus1", real_slot, Dimension::none, 1, 1},
    {"k",
     "k kappa imn ni imm mi imk imindex imrefractiveindex imindexrefractive imri extinction extinctioncoefficient "
     "extinctioncoeff extinctioncoef extcoeff extinctioncoefficientk extinctionk absorptionindex beta",
     imaginary_slot},
    {"-k", "minusk", imaginary_slot, Dimension::none, -1},
    {"imaginary part", "im", imaginary_slot},
    {"eps2", "eps2 e2 epsi ei imeps ime imeps2 epseps2", imaginary_slot},
};

class OpticalTable {
 public:
  OpticalTable(TextReader& file, const Unit* unit)
      : file_(file),
        rows_(file,
              {.quantities = optical_quantities,
               .required = 1,
               .orders = {"spectral n", "spectral n k", "spectral n k skip"},
               .example = "wavelength_nm n k",
               .is_loose = true},
              unit) {}

  MaterialFile read() {
    std::vector<std::string> blocks;
    while (rows_.next()) {
      if (rows_.heading_line() != block_line_) blocks.push_back(start_block());
      read_row();
    }
    if (n_.empty()) throw Error("{}: no column gives n", file_.path());
    if (k_.empty() && rows_.has(imaginary_slot)) throw Error("{}: the column of k has no values", file_.path());
    if (!rows_.has_heading() && rows_.width() == 4) refuse_second_spectral_column();
    refuse_repeats(n_);
    refuse_repeats(k_);
    const Dispersion k = k_.empty() ? Dispersion::constant(0) : Dispersion::table(k_, file_.path());
    return {{file_.path(), Dispersion::table(n_, file_.path()), k},
            fmt::format("{} values of n and {} of k, from {}", n_.size(), k_.size(), fmt::join(blocks, "; "))};
  }

 private:
  bool is_permittivity(int slot) const { return rows_.column(slot).quantity->name.starts_with("eps"); }

  /// Ellipsometers name no columns, but write E1E2 above a permittivity.
  bool is_marked_e1e2() const {
    return std::ranges::any_of(
        rows_.remarks(), [](const TextLine& line) { return lower_case(line.text).find("e1e2") != std::string::npos; });
  }

  std::string start_block() {
    block_line_ = rows_.heading_line();
    const Column& first = rows_.column(spectral_slot);
    // refractiveindex.info exports blocks headed wl,n and wl,k.
    const bool is_export = lower_case(first.name) == "wl" && rows_.width() == 2;
    unit_ = first.unit == nullptr && is_export ? find_unit("um") : first.unit;

    const bool has_real = rows_.has(real_slot), has_imaginary = rows_.has(imaginary_slot);
    if (!has_real && !has_imaginary) file_.fail("no column gives n or k");
    permittivity_ = is_permittivity(has_real ? real_slot : imaginary_slot);
    if (has_imaginary && (permittivity_ != is_permittivity(imaginary_slot) || (permittivity_ && !has_real)))
      file_.fail("name both parts of the index, as n k, or both of the permittivity, as eps1 eps2");
    const bool is_vague = !rows_.has_heading() || (has_real && rows_.column(real_slot).quantity->name == "real part");
    const bool is_marked = is_vague && is_marked_e1e2();
    permittivity_ = permittivity_ || is_marked;
    if (is_vague && !is_marked && mentions_permittivity()) {
      throw Error(
          "{}: the text speaks of a permittivity, but no heading says what the columns are; put "
          "'wavelength eps1 eps2' or 'wavelength n k' above them",
          file_.path());
    }
    return rows_.description() + (is_marked ? ", taken for eps1 and eps2 as E1E2 says" : "") +
           (unit_ != first.unit ? ", in um" : "");
  }

  bool mentions_permittivity() const {
    return std::ranges::any_of(rows_.remarks(),
                               [](const TextLine& line) { return std::ranges::count(words_of(line.text), "eps") > 0; });
  }

  void read_row() {
    const auto is_given = [&](int slot) { return rows_.has(slot) && !rows_.lacks(slot); };
    const bool has_real = is_given(real_slot), has_imaginary = is_given(imaginary_slot);
    const double x = rows_[spectral_slot];
    Complex value{has_real ? rows_[real_slot] : 0, has_imaginary ? rows_[imaginary_slot] : 0};
    if (x == 0 && value == 0.0) return;  // a dummy row
    if (x <= 0) file_.fail("the wavelength or energy must be positive");
    if (permittivity_) {
      if (!has_real || has_imaginary != rows_.has(imaginary_slot)) return;
      value = index_of_permittivity(value);
    }
    if (value.real() < 0) {
      file_.fail("n is negative, so the columns look like a permittivity; if so, head them 'wavelength eps1 eps2'");
    }
    if (unit_ == nullptr) {
      throw Error("{}: the unit of the first column is not stated; put um, nm, eV or another after the file's name",
                  file_.path());
    }
    if (has_real) n_.emplace_back(unit_->wavelength(x), value.real());
    if (has_imaginary || permittivity_) k_.emplace_back(unit_->wavelength(x), value.imag());
  }

  /// Handbooks list both the energy and the wavelength, and spreadsheets put blocks side by side. Read by position, n
  /// or k would then be in proportion to the wavelength or its inverse.
  void refuse_second_spectral_column() const {
    for (const SpectralPoints* points : {&n_, &k_}) {
      if (points->size() < 3 || points->front().second == 0) continue;
      const double x0 = points->front().first, value0 = points->front().second;
      if (std::abs(points->back().first / x0 - 1) < 0.05) continue;
      for (const int power : {1, -1}) {
        const auto follows = [&](const std::pair<double, double>& point) {
          return std::abs(point.second / value0 * std::pow(x0 / point.first, power) - 1) < 0.005;
        };
        if (std::ranges::all_of(*points, follows))
          throw Error("{}: two columns seem to give the wavelength; name all four in a heading", file_.path());
      }
    }
  }

  /// A few wavelengths repeat where measurements are joined. Many mean two tables, which must not be mixed.
  void refuse_repeats(SpectralPoints points) const {
    std::ranges::sort(points);
    Index repeats = 0;
    for (std::size_t i = 1; i < points.size(); ++i) {
      if (points[i].first == points[i - 1].first && points[i].second != points[i - 1].second) ++repeats;
    }
    if (repeats > 1 && 4 * repeats > std::ssize(points)) {
      throw Error(
          "{}: {} wavelengths come again with other values; keep one table, or head blocks as 'wl n' and 'wl k'",
          file_.path(), repeats);
    }
  }

  TextReader& file_;
  NumberRows rows_;
  Index block_line_ = -1;
  const Unit* unit_ = nullptr;
  bool permittivity_ = false;
  SpectralPoints n_, k_;
};

}  // namespace

MaterialFile read_material_table(TextReader& file, const Unit* unit) { return OpticalTable(file, unit).read(); }

}  // namespace aureole
