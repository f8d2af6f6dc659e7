#include "core/principal_axes.hpp"

#include <gsl/gsl_eigen.h>

#include <memory>

namespace aureole {

PrincipalAxes::PrincipalAxes(std::array<double, 9> tensor) {
  std::array<double, 9> vectors{};
  gsl_matrix_view matrix = gsl_matrix_view_array(tensor.data(), 3, 3),
                  columns = gsl_matrix_view_array(vectors.data(), 3, 3);
  gsl_vector_view eigenvalues = gsl_vector_view_array(values.data(), 3);
  const std::unique_ptr<gsl_eigen_symmv_workspace, decltype(&gsl_eigen_symmv_free)> workspace(gsl_eigen_symmv_alloc(3),
                                                                                              gsl_eigen_symmv_free);
  gsl_eigen_symmv(&matrix.matrix, &eigenvalues.vector, &columns.matrix, workspace.get());
  gsl_eigen_symmv_sort(&eigenvalues.vector, &columns.matrix, GSL_EIGEN_SORT_VAL_ASC);
  for (int j = 0; j < 3; ++j) axes[j] = {vectors[j], vectors[3 + j], vectors[6 + j]};
}

}  // namespace aureole
