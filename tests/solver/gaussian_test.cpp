#include <normprod/solver/gaussian_solver.h>
#include <tbb/task_arena.h>

#include "catch.h"
#include "each_instruction_set.h"

#include <cmath>
#include <random>
#include <vector>

using namespace normprod;

namespace {

struct RandomField {
  /// Precisions and weights run from e^-spread to e^spread.
  RandomField(int columns, int rows, float spread) : width(columns), height(rows) {
    std::mt19937 random(width * 100 + height);
    std::uniform_real_distribution<float> uniform(-1, 1);
    for (int k = 0; k < width * height; ++k) {
      precisions.push_back(std::exp(spread * uniform(random)));
      targets.push_back(100 * uniform(random));
      for (int way = 0; way < 2; ++way) {
        weights.push_back(k % 7 == 0 ? 0 : std::exp(spread * uniform(random)));
        steps.push_back(10 * uniform(random));
      }
    }
  }

  GaussianProblem problem() const { return {width, height, precisions, targets, weights, steps}; }

  /// Calls `visit(from, to, weight, step)`.
  template <class Visit>
  void for_each_edge(Visit visit) const {
    const int pixels = width * height;
    for (int k = 0; k < pixels; ++k) {
      if ((k + 1) % width != 0) visit(k, k + 1, weights[k], steps[k]);
      if (k + width < pixels) visit(k, k + width, weights[pixels + k], steps[pixels + k]);
    }
  }

  template <class Labels>
  long double energy(const Labels& x) const {
    long double twice = 0;
    for (std::size_t k = 0; k < x.size(); ++k) {
      twice += precisions[k] * std::pow(static_cast<long double>(x[k]) - targets[k], 2);
    }
    for_each_edge([&](int from, int to, long double weight, long double step) {
      twice += weight * std::pow(x[to] - step - x[from], 2);
    });
    return twice / 2;
  }

  /// By Gauss and Jordan's elimination.
  std::vector<long double> optimum() const {
    const int n = width * height;
    std::vector rows(n, std::vector<long double>(n));
    std::vector<long double> x(n);
    for (int k = 0; k < n; ++k) x[k] = (rows[k][k] = precisions[k]) * targets[k];
    for_each_edge([&](int from, int to, long double weight, long double step) {
      rows[from][from] += weight;
      rows[to][to] += weight;
      rows[from][to] = rows[to][from] = -weight;
      x[from] -= weight * step;
      x[to] += weight * step;
    });
    for (int pivot = 0; pivot < n; ++pivot) {
      for (int row = 0; row < n; ++row) {
        const long double factor = rows[row][pivot] / rows[pivot][pivot];
        if (row == pivot || factor == 0) continue;
        for (int k = pivot; k < std::min(n, pivot + width + 1); ++k) {
          rows[row][k] -= factor * rows[pivot][k];
        }
        x[row] -= factor * x[pivot];
      }
    }
    for (int k = 0; k < n; ++k) x[k] /= rows[k][k];
    return x;
  }

  int width;
  int height;
  std::vector<float> precisions;
  std::vector<float> targets;
  std::vector<float> weights;
  std::vector<float> steps;
};

}  // namespace

TEST_CASE("a Gaussian field is solved as elimination solves it") {
  const auto size = GENERATE(std::pair{1, 1}, std::pair{37, 1}, std::pair{1, 20}, std::pair{16, 16},
                             std::pair{19, 17});
  const RandomField field(size.first, size.second, 2);
  const std::vector<long double> optimum = field.optimum();
  for_each_instruction_set([&] {
    const GaussianSolution solution = solve(field.problem(), {.relative_gap = 0});
    for (std::size_t k = 0; k < optimum.size(); ++k) {
      REQUIRE(solution.values[k] == Approx(static_cast<double>(optimum[k])).margin(2e-3));
    }
    CHECK(solution.summary.energy - solution.summary.lower_bound <=
          1e-8 * (1 + solution.summary.energy));
  });
}

TEST_CASE("a Gaussian field's bound holds at any stop, however far its numbers are spread") {
  const RandomField field(18, 11, GENERATE(0.0F, 5.0F, 20.0F));
  const long double least = field.energy(field.optimum());
  for (const int iterations : {1, 2, 5, 200}) {
    const GaussianSolution solution =
        solve(field.problem(), {.relative_gap = 0, .max_iterations = iterations});
    CHECK(solution.summary.lower_bound <= least);
    CHECK(solution.summary.energy ==
          Approx(static_cast<double>(field.energy(solution.values))).epsilon(1e-10));
  }
}

TEST_CASE("a Gaussian field stops on its gap, alike at any ε and for any thread count") {
  const RandomField field(70, 90, 3);
  const auto run = [&](int threads, double epsilon) {
    return tbb::task_arena(threads).execute(
        [&] { return solve(field.problem(), {.epsilon = epsilon, .relative_gap = 1e-4}); });
  };
  const GaussianSolution one = run(1, 0);
  const GaussianSolution several = run(2, 3);
  CHECK(one.summary.stop_reason == StopReason::gap);
  CHECK(one.summary.relative_gap() <= 1e-4);
  CHECK(one.summary.lower_bound == several.summary.lower_bound);
  CHECK(one.values == several.values);
}

TEST_CASE("a Gaussian field with a bad number or size is refused") {
  const float bad = GENERATE(NAN, INFINITY, -1e10F);
  for (const auto array : {&RandomField::precisions, &RandomField::targets, &RandomField::weights,
                           &RandomField::steps}) {
    RandomField field(5, 4, 1);
    (field.*array)[6] = bad;
    CHECK_THROWS_WITH(solve(field.problem()), ContainsSubstring("must be from"));
    (field.*array).pop_back();
    CHECK_THROWS_WITH(solve(field.problem()), ContainsSubstring("height × width"));
  }
}
