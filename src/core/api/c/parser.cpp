#include "api/c/handles.h"

using namespace deepnlp::api;
using deepnlp::Parser;

namespace {

Parser::Data treebank_from_c(const deepnlp_text& brackets) {
  return deepnlp::Tree::parse_all(from_c(brackets));
}

template <class Search>
deepnlp_status report_parse(deepnlp_workspace* workspace, const deepnlp_parse** result,
                            Search search) {
  return guarded([&] {
    required(result, "the result");
    deepnlp_workspace& own = *required(workspace, "the workspace");
    const deepnlp::Parse found = search(own.workspace);
    own.brackets = found.tree.to_string();
    own.constituents.clear();
    for (const auto& [start, end, parent, label] : found.constituents) {
      own.constituents.push_back({start, end, parent, to_c(label)});
    }
    own.parse = {to_c(own.brackets),      keep_texts(found.words, own), found.words.size(),
                 own.constituents.data(), own.constituents.size(),      found.fell_back};
    *result = &own.parse;
  });
}

}  // namespace

deepnlp_status deepnlp_parser_fit(deepnlp_text treebank, const deepnlp_options* options,
                                  const deepnlp_text* validation, const deepnlp_model* earlier,
                                  deepnlp_model** model) {
  return fit_converted<Parser>(treebank_from_c, &treebank, options, validation, earlier, model);
}

deepnlp_status deepnlp_parser_score(const deepnlp_model* model, deepnlp_text treebank, int threads,
                                    double* score) {
  return score_converted<Parser>(treebank_from_c, model, &treebank, threads, score);
}

deepnlp_status deepnlp_options_set_parser(deepnlp_options* options, const deepnlp_model* parser) {
  return guarded([&] { required(options, "the options")->options.set_parser(as<Parser>(parser)); });
}

deepnlp_status deepnlp_parser_parse(const deepnlp_model* model, deepnlp_text text,
                                    deepnlp_workspace* workspace, const deepnlp_parse** result) {
  return report_parse(workspace, result, [&](deepnlp::Workspace& scratch) {
    return as<Parser>(model).parse(from_c(text), scratch);
  });
}

deepnlp_status deepnlp_parser_parse_tokens(const deepnlp_model* model, const deepnlp_text* words,
                                           size_t count, deepnlp_workspace* workspace,
                                           const deepnlp_parse** result) {
  return report_parse(workspace, result, [&](deepnlp::Workspace& scratch) {
    return as<Parser>(model).parse_tokens(TextArray(words, count, "the list of words"), scratch);
  });
}
