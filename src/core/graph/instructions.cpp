#include "graph/instructions.h"

#include "base/error.h"
#include "graph/operations.h"

namespace deepnlp::core {
namespace {

std::string shape_of(Tensor x) {
  return join(x.rows(), " x ", x.cols());
}

/// An instruction's arguments. An operand that was not given is absent.
struct Call {
  Tensor x, y, z;
  View<const double> numbers;
  Function function;
  const HostBags& lists;

  int64_t size(size_t index) const {
    if (!(numbers[index] >= 0 && numbers[index] <= INT32_MAX)) {
      reject("a size or position must be from 0 to ", INT32_MAX, ", not ", numbers[index]);
    }
    return static_cast<int64_t>(numbers[index]);
  }

  void require(bool fits, const char* rule) const {
    if (fits) return;
    reject(rule, ", but got ", shape_of(x), y ? " and " + shape_of(y) : "",
           z ? " and " + shape_of(z) : "");
  }

  /// The lists' ids, each of which must be below `limit`.
  View<const int32_t> ids(int64_t limit, const char* what) const {
    for (const int32_t id : lists.ids) {
      if (id < 0 || id >= limit) reject(what, " must be from 0 to ", limit - 1, ", not ", id);
    }
    return lists.ids;
  }

  View<const int32_t> labels() const {
    if (static_cast<int64_t>(lists.ids.size()) != x.rows()) {
      reject("there are ", x.rows(), " rows of scores but ", lists.ids.size(), " labels");
    }
    return ids(x.cols(), "a label");
  }

  View<const int32_t> offsets() const {
    const View<const int32_t> all = lists.offsets;
    const bool fits = all.size() > 1 && all[0] == 0 && std::is_sorted(all.begin(), all.end()) &&
                      static_cast<size_t>(all[all.size() - 1]) == lists.ids.size();
    if (!fits)
      reject("there must be at least one group, and their lengths must add up to ",
             lists.ids.size());
    return all;
  }

  /// Repeats a single row or column of one operand to fit the other. Repeating both is refused: a
  /// column against a row is far more often a slip than an outer product.
  std::pair<Tensor, Tensor> matched() const {
    const auto covers = [](Tensor a, Tensor b) {
      return (b.rows() == a.rows() || b.rows() == 1) && (b.cols() == a.cols() || b.cols() == 1);
    };
    require(covers(x, y) || covers(y, x),
            "elementwise operands must have one shape, or one be a row or column of the other");
    const Tensor whole = covers(x, y) ? x : y;
    return {broadcast(x, whole.rows(), whole.cols()), broadcast(y, whole.rows(), whole.cols())};
  }
};

Tensor run_affine(const Call& c) {
  c.require(c.x.cols() == c.y.rows() && (!c.z || (c.z.rows() == 1 && c.z.cols() == c.y.cols())),
            "a product needs n x k by k x m, and any bias 1 x m");
  return affine(c.x, c.y, c.z, c.function);
}

Tensor run_left_transposed(const Call& c) {
  c.require(c.x.rows() == c.y.rows(), "a.T @ b needs equally many rows in both");
  return matmul(c.x, c.y, Transposed::left);
}

Tensor run_right_transposed(const Call& c) {
  c.require(c.x.cols() == c.y.cols(), "a @ b.T needs equally many columns in both");
  return matmul(c.x, c.y, Transposed::right);
}

Tensor run_vecmat(const Call& c) {
  c.require(c.x.rows() == c.y.rows() && c.y.cols() % c.x.cols() == 0,
            "vecmat needs n x k vectors and n x (k m) matrices");
  return small_products(c.x, c.y, c.x.cols());
}

Tensor run_gather(const Call& c) {
  const int64_t per_row = c.size(0);
  if (per_row == 0 || c.lists.ids.empty() || c.lists.ids.size() % per_row != 0) {
    reject("a lookup needs at least one row number, and equally many for each row");
  }
  return gather(c.x, c.ids(c.x.rows(), "a row number"), per_row);
}

Tensor run_bag_sum(const Call& c) {
  c.require(!c.y || (c.y.rows() == 1 && c.y.cols() == c.x.cols()), "a bias must be 1 x m");
  const View<const float> weights = c.lists.weights;
  if (!weights.empty() && weights.size() != c.lists.ids.size()) {
    reject("there are ", c.lists.ids.size(), " row numbers but ", weights.size(), " weights");
  }
  const HostBags bags = {c.ids(c.x.rows(), "a row number"), 0, c.offsets(), weights};
  return bag_sum(c.x, bags, c.y, c.function);
}

Tensor run_scale(const Call& c) {
  return c.numbers[0] * c.x + c.numbers[1];
}

Tensor run_add(const Call& c) {
  const auto [x, y] = c.matched();
  return x + c.numbers[0] * y;
}

Tensor run_multiply(const Call& c) {
  const auto [x, y] = c.matched();
  return x * y;
}

Tensor run_maximum(const Call& c) {
  const auto [x, y] = c.matched();
  return maximum(x, y);
}

Tensor run_dropout(const Call& c) {
  const double rate = c.numbers[0];
  if (!(rate >= 0 && rate < 1)) reject("a dropout rate must be at least 0 and below 1, not ", rate);
  return dropout(c.x, rate);
}

Tensor run_concatenate(const Call& c) {
  c.require(c.x.rows() == c.y.rows(), "joining side by side needs equally many rows");
  return concatenate(c.x, c.y);
}

Tensor run_stack(const Call& c) {
  c.require(c.x.cols() == c.y.cols(), "joining top to bottom needs equally many columns");
  return stack(c.x, c.y);
}

Tensor run_slice_cols(const Call& c) {
  c.require(c.size(1) > 0 && c.size(0) + c.size(1) <= c.x.cols(),
            "a slice must hold at least one of the columns");
  return slice_cols(c.x, c.size(0), c.size(1));
}

Tensor run_reshape(const Call& c) {
  c.require(c.size(0) * c.size(1) == c.x.value().size(), "a new shape must keep every element");
  return reshape(c.x, c.size(0), c.size(1));
}

Tensor run_crf_loss(const Call& c) {
  c.require(c.y.rows() == c.x.cols() + 1 && c.y.cols() == c.y.rows(),
            "scores for k tags need transitions of k + 1 x k + 1");
  const View<const int32_t> offsets = c.offsets();
  if (std::adjacent_find(offsets.begin(), offsets.end()) != offsets.end()) {
    reject("a sequence of a CRF cannot be empty");
  }
  return crf_loss(c.x, c.y, offsets, c.labels());
}

struct Operation {
  std::string_view name;
  size_t fewest_operands, most_operands, numbers;
  Tensor (*run)(const Call&);
};

const Operation operations[] = {
    {"affine", 2, 3, 0, run_affine},
    {"left_transposed", 2, 2, 0, run_left_transposed},
    {"right_transposed", 2, 2, 0, run_right_transposed},
    {"vecmat", 2, 2, 0, run_vecmat},
    {"normalize", 1, 1, 0, [](const Call& c) { return normalize_rows(c.x); }},
    {"gather", 1, 1, 1, run_gather},  // Ids for each row.
    {"bag_sum", 1, 2, 0, run_bag_sum},
    {"scale", 1, 1, 2, run_scale},  // a x + b
    {"add", 2, 2, 1, run_add},      // x + a y
    {"multiply", 2, 2, 0, run_multiply},
    {"maximum", 2, 2, 0, run_maximum},
    {"map", 1, 1, 0, [](const Call& c) { return map(c.x, c.function); }},
    {"softmax", 1, 1, 0, [](const Call& c) { return softmax(c.x); }},
    {"dropout", 1, 1, 1, run_dropout},
    {"concatenate", 2, 2, 0, run_concatenate},
    {"stack", 2, 2, 0, run_stack},
    {"slice_cols", 1, 1, 2, run_slice_cols},  // First and count.
    {"reshape", 1, 1, 2, run_reshape},
    {"sum_of_rows", 1, 1, 0, [](const Call& c) { return sum_of_rows(c.x); }},
    {"sum_of_cols", 1, 1, 0, [](const Call& c) { return sum_of_cols(c.x); }},
    {"stop_gradient", 1, 1, 0, [](const Call& c) { return stop_gradient(c.x); }},
    {"softmax_loss", 1, 1, 0, [](const Call& c) { return softmax_loss(c.x, c.labels()); }},
    {"chain_loss", 2, 2, 0, run_crf_loss},
};

}  // namespace

Function parse_function(std::string_view name) {
  constexpr std::pair<std::string_view, Function> functions[] = {
      {"identity", Function::identity},
      {"logistic", Function::logistic},
      {"tanh", Function::tanh},
      {"hard-tanh", Function::hard_tanh},
      {"softsign", Function::softsign},
      {"rectifier", Function::rectifier},
      {"softplus", Function::softplus},
      {"reciprocal", Function::reciprocal},
      {"sqrt", Function::sqrt},
      {"exp", Function::exp},
      {"log", Function::log}};
  for (const auto& [known, function] : functions) {
    if (name == known) return function;
  }
  reject("there is no activation '", name,
         "'; use logistic, tanh, hard-tanh, softsign, rectifier, softplus or identity");
}

Tensor execute(const Instruction& instruction, View<const Tensor> values, const HostBags& lists) {
  const std::vector<int32_t>& operands = instruction.operands;
  const auto matches = [&](const Operation& candidate) {
    return candidate.name == instruction.operation &&
           operands.size() >= candidate.fewest_operands &&
           operands.size() <= candidate.most_operands &&
           instruction.numbers.size() == candidate.numbers;
  };
  const Operation* found = std::find_if(std::begin(operations), std::end(operations), matches);
  const auto is_known = [&](int32_t value) { return static_cast<size_t>(value) < values.size(); };
  if (found == std::end(operations) || !std::all_of(operands.begin(), operands.end(), is_known)) {
    reject("there is no operation '", instruction.operation, "' with these arguments");
  }
  const auto operand = [&](size_t i) {
    return i < operands.size() ? values[operands[i]] : Tensor();
  };
  return found->run({operand(0), operand(1), operand(2), instruction.numbers,
                     parse_function(instruction.function), lists});
}

}  // namespace deepnlp::core
