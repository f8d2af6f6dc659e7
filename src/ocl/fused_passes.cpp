#include "ocl/fused_passes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ocl/sources.hpp"

namespace aureole {
namespace {

const char* type_name(Precision precision) { return precision == Precision::fp32 ? "float2" : "double2"; }

/// The kernel `pass(size, partial sums, vectors..., factors...)`.
class PassKernel {
 public:
  explicit PassKernel(const Pass& pass) {
    for (const auto& [target, terms] : pass.updates) {
      const char* type = type_name(target->precision);
      std::string sum = fmt::format("({})(0)", type);
      for (const Term& term : terms) {
        const std::string z = fmt::format("convert_{}({})", type, value_of(*term.vector));
        factor_parameters_ += fmt::format(", {} a{}", type, factors.size());
        sum = fmt::format("{0} + a{1}.x * ({3})({2}.x, {4}{2}.y) + a{1}.y * ({3})({5}{2}.y, {2}.x)", sum,
                          factors.size(), z, type, term.conjugated ? "-" : "", term.conjugated ? "" : "-");
        factors.emplace_back(term.factor, target->precision);
      }
      const std::size_t index = number_of(*target, false);
      work_ += fmt::format("v{} = {};\n", index, sum);
      const std::string store = fmt::format("p{0}[i] = v{0};\n", index);
      if (stores_.find(store) == std::string::npos) stores_ += store;
    }
    for (std::size_t i = 0; i < pass.dots.size(); ++i) {
      const auto& [left, right, conjugated] = pass.dots[i];
      const std::string a = value_of(*left), b = value_of(*right);
      before_ += fmt::format("double2 s{} = 0;\n", i);
      work_ += fmt::format("s{} += {}(convert_double2({}), convert_double2({}));\n", i, conjugated ? "mul_conj" : "mul",
                           b, a);
      after_ += fmt::format(
          "s{0} = group_sum(s{0}, scratch);\nif (get_local_id(0) == 0) partial[{0} * get_num_groups(0) + "
          "get_group_id(0)] = s{0};\n",
          i);
    }
  }

  std::string source() const {
    return fmt::format(
        "__kernel void pass(long size, __global double2* partial{}{}) {{\n__local double2 scratch[GROUP];\n{}"
        "for (long i = get_global_id(0); i < size; i += get_global_size(0)) {{\n{}{}{}}}\n{}}}\n",
        vector_parameters_, factor_parameters_, before_, loads_, work_, stores_, after_);
  }

  std::vector<const Vector*> vectors;
  std::vector<Scalar> factors;

 private:
  std::size_t number_of(const Vector& x, bool load) {
    const std::size_t index = std::ranges::find(vectors, &x) - vectors.begin();
    if (index < vectors.size()) return index;
    vectors.push_back(&x);
    vector_parameters_ += fmt::format(", __global {}* restrict p{}", type_name(x.precision), index);
    loads_ += fmt::format("{} v{}{};\n", type_name(x.precision), index, load ? fmt::format(" = p{}[i]", index) : "");
    return index;
  }
  std::string value_of(const Vector& x) { return fmt::format("v{}", number_of(x, true)); }

  std::string vector_parameters_, factor_parameters_, before_, loads_, work_, stores_, after_;
};

}  // namespace

FusedPasses::FusedPasses(Device& device, Index size)
    : device_(device),
      size_(size),
      groups_(std::clamp<Index>(ceil_div(size, device.usual_group), 1, 32 * device.compute_units)),
      preamble_(fmt::format("#define GROUP {}\n{}", device.usual_group, sources::reduce)),
      sum_groups_(device.kernel(preamble_, Precision::fp64, "sum_groups")) {}

std::vector<Complex> FusedPasses::run(const Pass& pass) {
  const PassKernel text(pass);
  const std::string source = text.source();
  cl::Kernel& kernel = kernels_[source];
  if (kernel() == nullptr) kernel = device_.kernel(preamble_ + source, Precision::fp64, "pass");
  std::vector<Complex> sums(pass.dots.size());
  if (std::ssize(sums) > dot_capacity_) {
    dot_capacity_ = std::max<Index>(8, std::ssize(sums));
    partial_ = device_.allocate(dot_capacity_ * groups_ * Index(sizeof(Complex)));
    sums_ = device_.allocate(dot_capacity_ * Index(sizeof(Complex)));
  }
  cl_uint index = 2;
  for (const Vector* x : text.vectors) Device::set_argument(kernel, index++, buffer_of(*x));
  for (const Scalar& factor : text.factors) Device::set_argument(kernel, index++, factor);
  device_.run_groups(kernel, groups_, device_.usual_group, cl_long{size_}, partial_);
  device_.run_groups(sum_groups_, std::ssize(sums), device_.usual_group, partial_, cl_int(groups_), sums_);
  device_.read(sums_, std::as_writable_bytes(std::span(sums)));
  return sums;
}

}  // namespace aureole
