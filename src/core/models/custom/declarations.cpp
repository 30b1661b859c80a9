#include "models/custom/declarations.h"

#include "text/vocabulary.h"

namespace deepnlp::core {
namespace {

constexpr int64_t fields = 3;  // Role, rows and columns.
constexpr double table_radius = 0.1;

Parameter& add(const Declaration& wanted, Parameters& parameters) {
  const std::string name = "custom." + wanted.name;
  switch (wanted.role) {
    case Parameter::Role::weights:
      return parameters.add_weights(name, wanted.rows, wanted.cols, Function::identity);
    case Parameter::Role::table:
      return parameters.add_table(name, wanted.rows, wanted.cols, table_radius);
    case Parameter::Role::bias:
      return parameters.add_bias(name, wanted.rows, wanted.cols);
  }
  reject("parameter ", wanted.name, " has an unknown role");
}

}  // namespace

void declare(const Declarations& declarations, Parameters& parameters) {
  for (const Declaration& wanted : declarations) {
    Parameter& parameter = add(wanted, parameters);
    if (wanted.radius >= 0) parameter.initial_radius = wanted.radius;
  }
}

void write_declarations(ArchiveWriter& file, const Declarations& declarations) {
  Vocabulary names;
  std::vector<int32_t> shapes;
  for (const Declaration& item : declarations) {
    names.add(item.name);
    shapes.insert(shapes.end(), {static_cast<int32_t>(item.role), static_cast<int32_t>(item.rows),
                                 static_cast<int32_t>(item.cols)});
  }
  names.write(file, "declared.names");
  file.add<int32_t>("declared.shapes", shapes, {names.size(), fields});
}

Declarations read_declarations(const Archive& file) {
  const Vocabulary names(file, "declared.names");
  const auto shapes = file.share<int32_t>("declared.shapes", {names.size(), fields});
  Declarations declarations;
  for (int32_t i = 0; i < names.size(); ++i) {
    const int32_t* row = shapes.get() + i * fields;
    declarations.push_back(
        {std::string(names[i]), static_cast<Parameter::Role>(row[0]), row[1], row[2]});
  }
  return declarations;
}

}  // namespace deepnlp::core
