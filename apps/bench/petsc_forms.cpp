#include "petsc_forms.hpp"

#ifdef SELVAGE_BENCH_PETSC
#include <petscdmda.h>

#include <memory>
#include <stdexcept>

namespace bench {

namespace {

void check(PetscErrorCode status) {
  if (status != 0) throw std::runtime_error("a PETSc call failed");
}

struct Mesh {
  DM dm = nullptr;
  Vec global = nullptr;
  Vec local = nullptr;

  /// PETSc's first axis is the contiguous one. The fields are its degrees of freedom.
  explicit Mesh(const HaloProblem& problem) {
    check(PetscInitializeNoArguments());
    std::array<int, 3> ranks = {1, 1, 1};
    MPI_Comm_size(MPI_COMM_WORLD, &ranks[problem.split]);
    const auto n = [&](int axis) { return problem.cells[axis] * ranks[axis]; };
    const auto fields = static_cast<PetscInt>(problem.fields.size());
    const DMBoundaryType wrap = DM_BOUNDARY_PERIODIC;
    check(problem.ghosts[0] == 0
              ? DMDACreate2d(MPI_COMM_WORLD, wrap, wrap, DMDA_STENCIL_BOX, n(2), n(1), ranks[2], ranks[1],
                             fields, problem.ghosts[2], nullptr, nullptr, &dm)
              : DMDACreate3d(MPI_COMM_WORLD, wrap, wrap, wrap, DMDA_STENCIL_BOX, n(2), n(1), n(0), ranks[2],
                             ranks[1], ranks[0], fields, problem.ghosts[2], nullptr, nullptr, nullptr, &dm));
    check(DMSetUp(dm));
    check(DMCreateGlobalVector(dm, &global));
    check(DMCreateLocalVector(dm, &local));
  }
  Mesh(const Mesh&) = delete;
  Mesh& operator=(const Mesh&) = delete;
  ~Mesh() {
    VecDestroy(&local);
    VecDestroy(&global);
    DMDestroy(&dm);
    PetscFinalize();
  }
};

/// Calls `visit(cell, i, j, k, is_owned)` on the local vector, or on the global one, which has no ghosts.
template <class Visit>
void visit_cells(const Mesh& mesh, Vec vector, const HaloProblem& problem, const Visit& visit) {
  PetscScalar* cells = nullptr;
  check(VecGetArray(vector, &cells));
  PetscScalar* cell = cells;
  for_each_position(problem, [&](int i, int j, int k, bool is_owned) {
    if (vector == mesh.global && !is_owned) return;
    for (std::size_t f = 0; f < problem.fields.size(); ++f) visit(*cell++, i, j, k, is_owned);
  });
  check(VecRestoreArray(vector, &cells));
}

}  // namespace

std::vector<Form> petsc_forms(const HaloProblem& problem, const std::function<double(int, int, int)>& value) {
  const auto mesh = std::make_shared<Mesh>(problem);
  const auto checked = [&](const char* name, const std::function<void()>& run) {
    return Form{
        name, run, [=] {
          for (Vec vector : {mesh->global, mesh->local}) {
            visit_cells(*mesh, vector, problem, [&](double& cell, int i, int j, int k, bool is_owned) {
              cell = is_owned ? value(i, j, k) : -1;
            });
          }
          run();
          bool right = true;
          visit_cells(*mesh, mesh->local, problem, [&](double cell, int i, int j, int k, bool /*is_owned*/) {
            right = right && cell == value(i, j, k);
          });
          return right;
        }};
  };
  return {checked("PETSc g2l",
                  [=] { check(DMGlobalToLocal(mesh->dm, mesh->global, INSERT_VALUES, mesh->local)); }),
          checked("PETSc l2l", [=] {
            check(DMLocalToLocalBegin(mesh->dm, mesh->local, INSERT_VALUES, mesh->local));
            check(DMLocalToLocalEnd(mesh->dm, mesh->local, INSERT_VALUES, mesh->local));
          })};
}

}  // namespace bench

#else

namespace bench {

std::vector<Form> petsc_forms(const HaloProblem& /*problem*/,
                              const std::function<double(int, int, int)>& /*value*/) {
  return {};
}

}  // namespace bench

#endif
