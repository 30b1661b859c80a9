#include "models/recursive/cells.h"

#include "base/json.h"
#include "graph/instructions.h"
#include "models/custom/declarations.h"

namespace deepnlp::core {
namespace {

constexpr size_t inputs = 2;  // The children are values 0 and 1.

/// A level holds any number of unrelated nodes, so nothing may mix their rows. `per_node` says of
/// each operand whether it has a row for each node, or is shared by all.
bool keeps_nodes_apart(const std::string& operation, const std::vector<bool>& per_node) {
  const auto is_any_of = [&](std::initializer_list<std::string_view> names) {
    return std::find(names.begin(), names.end(), operation) != names.end();
  };
  const auto count = static_cast<size_t>(std::count(per_node.begin(), per_node.end(), true));
  if (count == 0) return !is_any_of({"gather", "bag_sum", "softmax_loss", "chain_loss"});
  if (is_any_of({"affine", "right_transposed"})) return per_node[0] && count == 1;
  if (is_any_of({"concatenate", "vecmat"})) return count == per_node.size();
  return is_any_of({"scale", "add", "multiply", "maximum", "map", "softmax", "normalize", "dropout",
                    "slice_cols", "sum_of_cols", "stop_gradient"});
}

class TracedCell final : public Cell {
 public:
  TracedCell(const Json& program, Parameters& parameters)
      : parameters_(parameters), first_parameter_(parameters.size()) {
    Declarations declarations;
    for (const Json& item : program.at("parameters")) {
      declarations.push_back({item.at(0), item.at(1), item.at(2), item.at(3), item.at(4)});
    }
    declare(declarations, parameters);

    std::vector<bool> per_node(inputs, true);
    for (const Json& item : program.at("steps")) {
      steps_.push_back(read_step(item, declarations.size()));
      const Instruction& instruction = steps_.back().instruction;
      std::vector<bool> operands;
      for (const int32_t operand : instruction.operands) {
        operands.push_back(per_node.at(operand));
      }
      if (!keeps_nodes_apart(instruction.operation, operands)) {
        reject("a cell must treat each row by itself, and '", instruction.operation,
               "' as it is used here does not");
      }
      per_node.push_back(std::find(operands.begin(), operands.end(), true) != operands.end());
    }
    result_ = program.at("result");
    if (!per_node.at(result_)) reject("a cell's result must depend on the children");
  }

  Tensor compose(Tensor children) const override {
    Tape& tape = children.tape();
    const int64_t dim = children.cols() / 2;
    const View<Tensor> values = tape.host_array<Tensor>(inputs + steps_.size());
    values[0] = slice_cols(children, 0, dim);
    values[1] = slice_cols(children, dim, dim);
    for (size_t i = 0; i < steps_.size(); ++i) {
      values[inputs + i] = run(tape, steps_[i], values.slice(0, inputs + i));
    }
    const Tensor parents = values[result_];
    if (parents.rows() != children.rows() || parents.cols() != dim) {
      reject("a cell must return ", dim, " columns, as it is given, not ", parents.cols());
    }
    return parents;
  }

 private:
  /// A parameter, a constant, or else an instruction.
  struct Step {
    std::optional<size_t> parameter;
    std::vector<float> constant;
    int64_t cols = 0;
    Instruction instruction;
  };

  static Step read_step(const Json& item, size_t parameter_count) {
    Step step;
    if (item.contains("parameter")) {
      step.parameter = item.at("parameter").get<size_t>();
      if (step.parameter >= parameter_count) throw std::out_of_range("no such parameter");
    } else if (item.contains("constant")) {
      item.at("constant").get_to(step.constant);
      step.cols = item.at("cols");
      if (step.cols < 1 || step.constant.empty() || step.constant.size() % step.cols != 0) {
        throw std::out_of_range("a constant is no matrix");
      }
    } else {
      step.instruction = {item.at("operation"), item.at("operands"), item.at("numbers"),
                          item.at("function")};
    }
    return step;
  }

  Tensor run(Tape& tape, const Step& step, View<const Tensor> values) const {
    if (step.parameter) return tape.parameter(parameters_[first_parameter_ + *step.parameter]);
    if (step.constant.empty()) return execute(step.instruction, values);
    const auto rows = static_cast<int64_t>(step.constant.size()) / step.cols;
    return tape.input(step.constant.data(), rows, step.cols);
  }

  const Parameters& parameters_;
  size_t first_parameter_;
  std::vector<Step> steps_;
  size_t result_;
};

}  // namespace

std::unique_ptr<Cell> make_traced_cell(std::string_view program, Parameters& parameters) {
  try {
    return std::make_unique<TracedCell>(parse_object(program), parameters);
  } catch (const Json::exception& error) {
    reject("the cell is not a traced function: ", error.what());
  } catch (const std::out_of_range& error) {
    reject("the cell is not a traced function: ", error.what());
  }
}

}  // namespace deepnlp::core
