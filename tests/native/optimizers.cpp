#include <numeric>

#include "bench.h"
#include "graph/operations.h"
#include "harness.h"
#include "train/minimizer.h"
#include "train/trainer.h"

namespace deepnlp::testing {
namespace {

/// A problem on the float64 back end, whose memory a test may read.
Minimizer::Problem on_host(double (*f)(const double* x, double* gradient)) {
  return [f](const Matrix& x, const Matrix& gradient) {
    return f(x.row<double>(0), gradient.row<double>(0));
  };
}

double rosenbrock(const double* x, double* gradient) {
  const double valley = x[1] - x[0] * x[0];
  gradient[0] = -2 * (1 - x[0]) - 400 * x[0] * valley;
  gradient[1] = 200 * valley;
  return (1 - x[0]) * (1 - x[0]) + 100 * valley * valley;
}

/// x'Ax / 2 - sum(x) in 6 dimensions, for a tridiagonal A with distinct eigenvalues.
double quadratic(const double* x, double* gradient) {
  double value = 0;
  for (int i = 0; i < 6; ++i) {
    const double product = (2 + i) * x[i] - (i > 0 ? x[i - 1] : 0) - (i < 5 ? x[i + 1] : 0);
    gradient[i] = product - 1;
    value += x[i] * (product / 2 - 1);
  }
  return value;
}

TEST(lbfgs_and_cg_find_the_bottom_of_rosenbrocks_valley) {
  for (const int64_t memory : {5, 0}) {
    const auto backend = make_backend(Device::reference, 1);
    Bench bench(*backend);
    const Matrix x = bench.upload({-1.2f, 1}, 1, 2);
    Minimizer minimizer(*backend, on_host(rosenbrock), x, memory);
    for (int iteration = 0; iteration < 60; ++iteration) {
      minimizer.iterate();
    }
    CHECK_NEAR(bench.download(x)[0], 1, 1e-6);
    CHECK_NEAR(bench.download(x)[1], 1, 1e-6);
  }
}

TEST(cg_with_an_exact_search_solves_a_quadratic_in_n_steps) {
  const auto backend = make_backend(Device::reference, 1);
  const Storage x = backend->zeros(1, 6), gradient = backend->zeros(1, 6);
  Minimizer minimizer(*backend, on_host(quadratic), x.matrix, 0);
  minimizer.curvature = 1e-9;
  for (int iteration = 1; iteration <= 6; ++iteration) {
    minimizer.iterate();
    on_host(quadratic)(x.matrix, gradient.matrix);
    const double norm = std::sqrt(backend->dot(gradient.matrix, gradient.matrix));
    CHECK((norm < 1e-7) == (iteration == 6), "|g| is ", norm, " after step ", iteration);
  }
}

/// Logistic regression on one-hot rows, read by lookup or by a dense product.
struct OneHot : Objective {
  static constexpr int32_t rows = 12, classes = 3;

  OneHot(Backend& backend, bool sparse) : sparse(sparse) { parameters.initialize(backend, {1}); }
  int32_t example_count() const override { return rows; }
  uint64_t fingerprint() const override { return 0; }

  Tensor loss(Tape& tape, View<const int32_t> examples) override {
    std::vector<int32_t> labels;
    std::vector<float> x(examples.size() * rows);
    for (const int32_t example : examples) {
      x[labels.size() * rows + example] = 1;
      labels.push_back(example % classes);
    }
    const Tensor w = tape.parameter(weights);
    const auto count = static_cast<int64_t>(labels.size());
    return softmax_loss(sparse ? gather(w, examples) : matmul(tape.input(x.data(), count, rows), w),
                        labels);
  }

  bool sparse;
  Parameters parameters;
  const Parameter& weights = parameters.add_weights("weights", rows, classes, Function::tanh);
};

/// The weights after training; with no options, the first ones.
std::vector<float> trained(const std::string& json, bool sparse = false) {
  const auto backend = make_backend(Device::reference, 1);
  OneHot objective(*backend, sparse);
  if (!json.empty()) {
    Options options(json, trainer_options);
    const TrainingOptions training(options, {1, OneHot::rows, 0.01});
    Monitor monitor;
    train({*backend, objective.parameters, monitor, {{&objective, &training}}});
  }
  return Bench(*backend).download(objective.weights.value());
}

std::vector<float> first_step(const std::string& optimizer) {
  std::vector<float> step = trained(R"({"learning_rate": 0.25, "optimizer": )" + optimizer + "}");
  const std::vector<float> start = trained("");
  std::transform(step.begin(), step.end(), start.begin(), step.begin(), std::minus());
  return step;
}

TEST(lazy_decay_equals_dense_decay) {
  for (const char* penalty : {R"("l2": 0.05)", R"("l1": 0.02)"}) {
    const std::string options = join(R"({"epochs": 4, "batch_size": 2, "learning_rate": 0.5, )",
                                     penalty, R"(, "optimizer": {"name": "sgd", "momentum": 0}})");
    check_close("weights", trained(options, true), trained(options, false), 1e-6);
  }
}

TEST(the_first_adaptive_step_is_the_rate_times_the_sign_of_the_gradient) {
  const std::vector<float> plain = first_step(R"("sgd")");
  for (const char* name : {R"("adam")", R"("adagrad")"}) {
    const std::vector<float> step = first_step(name);
    for (size_t i = 0; i < step.size(); ++i) {
      CHECK_NEAR(step[i], std::copysign(0.25, plain[i]), 1e-5);
    }
  }
}

TEST(fan_in_and_clipping_scale_the_step) {
  const std::vector<float> plain = first_step(R"("sgd")");
  const std::vector<float> full = first_step(R"({"name": "sgd", "fan_in": "full"})");
  const std::vector<float> root = first_step(R"({"name": "sgd", "fan_in": "sqrt"})");
  const std::vector<float> by_value = first_step(R"({"name": "sgd", "clip_value": 0.03})");
  const std::vector<float> by_norm = first_step(R"({"name": "sgd", "clip_norm": 0.1})");
  const double norm =
      std::sqrt(std::inner_product(plain.begin(), plain.end(), plain.begin(), 0.0)) / 0.25;
  CHECK(norm > 0.2, "the gradient is too short to be clipped");
  for (size_t i = 0; i < plain.size(); ++i) {
    CHECK_NEAR(full[i], plain[i] / OneHot::rows, 1e-6);
    CHECK_NEAR(root[i], plain[i] / std::sqrt(OneHot::rows), 1e-6);
    CHECK_NEAR(by_value[i], std::clamp<double>(plain[i], -0.25 * 0.03, 0.25 * 0.03), 1e-6);
    CHECK_NEAR(by_norm[i], plain[i] * 0.1 / norm, 1e-6);
  }
}

TEST(averaging_gives_the_mean_of_the_late_iterates) {
  const auto after = [](int epochs, double average) {
    return trained(join(R"({"epochs": )", epochs,
                        R"(, "optimizer": {"schedule": "constant", "average": )", average, "}}"));
  };
  std::vector<float> mean(OneHot::rows * OneHot::classes);
  for (const int epochs : {2, 3, 4}) {
    const std::vector<float> iterate = after(epochs, 0);
    std::transform(mean.begin(), mean.end(), iterate.begin(), mean.begin(),
                   [](float sum, float w) { return sum + w / 3; });
  }
  check_close("weights", after(4, 0.5), mean, 1e-6);
}

TEST(schedules) {
  const auto rate_at = [](const char* schedule, double time) {
    Options options(join(R"({"optimizer": {"schedule": )", schedule, "}}"), trainer_options);
    return TrainingOptions(options, {8, 1, 0.5}).rate_at(time);
  };
  CHECK_NEAR(rate_at(R"("constant")", 6), 0.5, 0);
  CHECK_NEAR(rate_at(R"("linear")", 6), 0.125, 0);
  CHECK_NEAR(rate_at(R"("1/t", "decay_after": 2)", 1), 0.5, 0);
  CHECK_NEAR(rate_at(R"("1/t", "decay_after": 2)", 4), 0.25, 0);
}

}  // namespace
}  // namespace deepnlp::testing
