// The arithmetic of graph/tensor.h.
#include "bench.h"
#include "graph/operations.h"
#include "harness.h"
#include "kernels/reference/reference_backend.h"

namespace deepnlp::testing {
namespace {

using Values = std::vector<float>;

class CountingBackend final : public ReferenceBackend {
 public:
  using ReferenceBackend::run;

  void run(const Combine& op) override {
    ++combinations;
    ReferenceBackend::run(op);
  }

  int combinations = 0;
};

/// Three parameters on a tape that records. The tests' arithmetic on them is exact.
struct Operands {
  Operands() {
    tape.reset(Tape::Mode::train);
    x = add("x", {1, 2});
    y = add("y", {3, -5});
    z = add("z", {10, 20});
    backend.combinations = 0;
  }

  Tensor add(const char* name, const Values& values) {
    Parameter& parameter = parameters.add_bias(name, 1, 2);
    parameter.storage = backend.matrix(1, 2);
    backend.upload(values.data(), parameter.value());
    return tape.parameter(parameter);
  }

  void check_value(Tensor tensor, const Values& expected) {
    check_close("value", Bench(backend).download(tensor.value()), expected, 0);
  }

  /// After `backward`. An empty list stands for no gradient.
  void check_gradient(Tensor operand, const Values& expected) {
    Values found;
    for (const Gradient& gradient : tape.gradients()) {
      if (gradient.parameter == operand.parameter())
        found = Bench(backend).download(gradient.values);
    }
    check_close(operand.parameter()->name.c_str(), found, expected, 0);
  }

  CountingBackend backend;
  Parameters parameters;
  Tape tape{backend};
  Tensor x, y, z;
};

template <class Work>
bool is_refused(Work work) {
  try {
    work();
  } catch (const std::logic_error&) {
    return true;
  }
  return false;
}

TEST(a_combination_of_two_tensors_is_one_kernel) {
  Operands on;
  const Tensor result = 2 * on.x - on.y + 1;
  CHECK(on.backend.combinations == 1, on.backend.combinations);
  on.check_value(result, {0, 10});
  on.tape.backward(result, 1);
  on.check_gradient(on.x, {2, 2});
  on.check_gradient(on.y, {-1, -1});
}

TEST(a_factor_applies_to_every_term_in_its_brackets) {
  Operands on;
  const Tensor result = 1 - (on.x - 3 * on.y - 2) / 4;
  CHECK(on.backend.combinations == 1, on.backend.combinations);
  on.check_value(result, {3.5, -2.75});
  on.tape.backward(result, 1);
  on.check_gradient(on.x, {-0.25, -0.25});
  on.check_gradient(on.y, {0.75, 0.75});
}

TEST(three_terms_take_two_kernels_however_they_are_grouped) {
  for (const bool pair_is_first : {true, false}) {
    Operands on;
    const Tensor result = pair_is_first ? (on.x + 1 + 2 * on.y) - 3 * (on.z - 1)
                                        : (on.x + 1) + (2 * on.y - 3 * (on.z - 1));
    CHECK(on.backend.combinations == 2, on.backend.combinations);
    on.check_value(result, {-19, -64});
    on.tape.backward(result, 1);
    on.check_gradient(on.x, {1, 1});
    on.check_gradient(on.y, {2, 2});
    on.check_gradient(on.z, {-3, -3});
  }
}

TEST(a_tensor_that_is_used_twice_gets_both_gradients) {
  Operands on;
  const Tensor twice = on.x + on.x;
  const Tensor result = twice + 3 * twice;
  on.check_value(result, {8, 16});
  on.tape.backward(result, 1);
  on.check_gradient(on.x, {8, 8});
}

TEST(an_absent_tensor_counts_as_zero_in_a_sum) {
  Operands on;
  const Tensor absent;
  CHECK(!Tensor(2 * absent - absent), "a sum of absent tensors is present");
  on.check_value(absent + 1 - on.y, {-2, 6});
  on.check_value(on.y - (absent + 1), {2, -6});

  on.backend.combinations = 0;
  const Tensor result = on.x - 2 * absent + on.z;
  CHECK(on.backend.combinations == 1, on.backend.combinations);
  on.check_value(result, {11, 22});
  on.tape.backward(result, 1);
  on.check_gradient(on.x, {1, 1});
  on.check_gradient(on.y, {});
}

TEST(adding_to_a_sum_leaves_its_earlier_values_alone) {
  Operands on;
  Tensor sum;
  sum += on.x;
  CHECK(on.backend.combinations == 0, "the first term was copied");
  sum += 2 * on.y;
  const Tensor earlier = sum;
  sum += Tensor();
  sum += 1 - on.z;
  on.check_value(on.x, {1, 2});
  on.check_value(earlier, {7, -8});
  on.check_value(sum, {-2, -27});
  on.tape.backward(sum, 1);
  on.check_gradient(on.x, {1, 1});
  on.check_gradient(on.y, {2, 2});
  on.check_gradient(on.z, {-1, -1});

  Tensor scaled;
  scaled += 2 * on.x;
  on.check_value(scaled, {2, 4});
}

TEST(a_product_of_tensors_is_elementwise) {
  Operands on;
  const Tensor result = on.x * on.y + on.z * (1 - on.z);
  on.check_value(result, {-87, -390});
  on.tape.backward(result, 1);
  on.check_gradient(on.x, {3, -5});
  on.check_gradient(on.y, {1, 2});
  on.check_gradient(on.z, {-19, -39});
}

TEST(operands_of_two_tapes_are_refused) {
  Operands on;
  Tape other(on.backend);
  const Tensor foreign = other.constant(on.y.value());
  CHECK(is_refused([&] { return Tensor(on.x + foreign); }), "a sum was allowed");
  CHECK(is_refused([&] { return foreign * on.x; }), "a product was allowed");
  CHECK(is_refused([&] { return concatenate(on.x, foreign); }), "joining was allowed");
  on.check_value(on.x + on.tape.constant(foreign.value()), {4, -3});
}

TEST(check_close_notices_a_difference_in_length_or_in_value) {
  CHECK(is_refused([] { check_close("longer", {1, 2}, {1}, 0.1); }), "an extra result passed");
  CHECK(is_refused([] { check_close("shorter", {1}, {1, 2}, 0.1); }), "a missing result passed");
  CHECK(is_refused([] { check_close("far", {1.2f}, {1}, 0.1); }), "a wrong result passed");
  CHECK(is_refused([] { check_close("nan", {NAN}, {1}, 0.1); }), "NaN passed");
}

}  // namespace
}  // namespace deepnlp::testing
