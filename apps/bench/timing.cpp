#include "timing.hpp"

#include <mpi.h>

#include <algorithm>
#include <stdexcept>

namespace bench {

namespace {

double sample(const Form& form, long batch) {
  form.run();  // brings this form's memory back into cache
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (long i = 0; i < batch; ++i) form.run();
  double seconds = (MPI_Wtime() - start) / static_cast<double>(batch);
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

}  // namespace

std::vector<double> time_forms(const std::vector<Form>& forms, const Effort& effort) {
  std::vector<long> batches;
  for (const Form& form : forms) {
    int right = !form.verify || form.verify() ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (right == 0) throw std::runtime_error("the form \"" + form.name + "\" gave a wrong answer");
    long batch = 1;
    while (sample(form, batch) * static_cast<double>(batch) < effort.seconds_per_sample) batch *= 2;
    batches.push_back(batch);
  }
  std::vector<std::vector<double>> samples(forms.size());
  for (int round = 0; round < effort.rounds; ++round) {
    for (std::size_t f = 0; f < forms.size(); ++f) samples[f].push_back(sample(forms[f], batches[f]));
  }
  std::vector<double> medians;
  for (std::vector<double>& times : samples) {
    std::sort(times.begin(), times.end());
    medians.push_back(times[times.size() / 2]);
  }
  return medians;
}

}  // namespace bench
