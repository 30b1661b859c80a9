#include "base/options.h"

#include <set>

#include "errors.h"
#include "models/kind.h"

namespace deepnlp::testing {
namespace {

using namespace core;

const OptionTable shared_table = {{
    Option::integer("width", 64, 1, 100, "How wide."),
    Option::number("rate", 1, Bounds::positive, "How fast."),
    Option::choice("side", "left", "left right", "Which way."),
}};

const OptionTable own_table = {{
                                   Option::changed("width", 8),
                                   Option::changed("side", varies, "Whichever is free."),
                                   Option::hidden("rate"),
                                   Option::integers("sizes", "[2, 3]", 1, 9, "How large."),
                               },
                               {&shared_table}};

TEST(a_table_amends_what_it_shares) {
  CHECK(shared_table["width"].describe() == "How wide. Default 64.", "");
  CHECK(own_table["width"].describe() == "How wide. Default 8.", "");
  CHECK(own_table["side"].describe() == "Whichever is free.", "");
  CHECK(!own_table["rate"].help && own_table.all().size() == 4, "");

  Options options("{}", own_table);
  CHECK(options.integer("width") == 8 && options.choice("side", "right") == "right", "");
  CHECK(options.number("rate") == 1 && options.integers("sizes").size() == 2, "");
  CHECK(options.resolved() == R"({"rate":1.0,"side":"right","sizes":[2,3],"width":8})",
        options.resolved());
  check_rejects("from 1 to 100", [] { Options(R"({"width": 101})", own_table).integer("width"); });
}

TEST(reading_an_undeclared_option_is_an_internal_error) {
  Options options(R"({"depth": 1})", own_table);
  check_fails(ErrorCode::internal, "depth", [&] { options.integer("depth"); });
  check_fails(ErrorCode::internal, "depth", [&] { options.given("depth"); });
}

TEST(each_kind_has_its_own_name_and_defaults_that_pass_its_checks) {
  std::set<std::string_view> names;
  for (const Kind* kind : all_kinds()) {
    CHECK(names.insert(kind->name).second && find_kind(kind->name) == kind, kind->name);
    Options options("{}", kind->options);
    for (const Option& option : kind->options.all()) {
      if (!option.usual.is_set) continue;
      if (option.type == Option::Type::integer) options.integer(option.name);
      if (option.type == Option::Type::integers) options.integers(option.name);
      if (option.type == Option::Type::number) options.number(option.name);
      if (option.type == Option::Type::choice) options.choice(option.name);
    }
  }
}

}  // namespace
}  // namespace deepnlp::testing
