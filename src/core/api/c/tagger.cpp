#include "api/c/handles.h"

struct deepnlp_tagger_data {
  deepnlp::Tagger::Data data;
};

namespace deepnlp::api {
namespace {

const deepnlp_document* publish(const Document& document, deepnlp_workspace& out) {
  out.tokens.clear();
  for (const Token& token : document.tokens) {
    out.tokens.push_back(
        {to_c(token.text), token.start, token.end, to_c(token.tag), token.confidence});
  }
  out.spans.clear();
  for (const Span& span : document.spans) {
    out.spans.push_back(to_c(span));
  }
  out.sentences.clear();
  for (const Sentence& sentence : document.sentences) {
    const auto first_token = sentence.tokens.data() - document.tokens.data();
    const auto first_span = sentence.spans.data() - document.spans.data();
    out.sentences.push_back({to_c(sentence.text), sentence.start, sentence.end,
                             out.tokens.data() + first_token, sentence.tokens.size(),
                             out.spans.data() + first_span, sentence.spans.size()});
  }
  out.document = {to_c(document.text), out.sentences.data(), out.sentences.size(),
                  out.tokens.data(),   out.tokens.size(),    out.spans.data(),
                  out.spans.size()};
  return &out.document;
}

}  // namespace
}  // namespace deepnlp::api

using namespace deepnlp::api;
using deepnlp::Tagger;

deepnlp_status deepnlp_tagger_data_new(deepnlp_tagger_data** data) {
  return new_handle(data);
}

deepnlp_status deepnlp_tagger_data_add(deepnlp_tagger_data* data, deepnlp_tokens tokens,
                                       const deepnlp_text* tags) {
  return deepnlp_tagger_data_add_written(data, tokens, tags, {});
}

deepnlp_status deepnlp_tagger_data_add_written(deepnlp_tagger_data* data, deepnlp_tokens tokens,
                                               const deepnlp_text* tags, deepnlp_text text) {
  return guarded([&] {
    required(data, "the data")
        ->data.add(TokenArray(tokens), TextArray(tags, tokens.count, "the list of tags"),
                   from_c(text));
  });
}

deepnlp_status deepnlp_tagger_data_add_text(deepnlp_tagger_data* data, deepnlp_text text,
                                            const deepnlp_labeled_span* spans, size_t count) {
  return guarded([&] {
    required(spans, "the list of spans", count);
    std::vector<deepnlp::LabeledSpan> converted;
    for (size_t i = 0; i < count; ++i) {
      converted.push_back({spans[i].start, spans[i].end, from_c(spans[i].label)});
    }
    required(data, "the data")->data.add_text(from_c(text), converted);
  });
}

void deepnlp_tagger_data_free(deepnlp_tagger_data* data) {
  delete data;
}

deepnlp_status deepnlp_tagger_fit(const deepnlp_tagger_data* data, const deepnlp_options* options,
                                  const deepnlp_tagger_data* validation,
                                  const deepnlp_model* earlier, deepnlp_model** model) {
  return fit_converted<Tagger>(&deepnlp_tagger_data::data, data, options, validation, earlier,
                               model);
}

deepnlp_status deepnlp_tagger_score(const deepnlp_model* model, const deepnlp_tagger_data* data,
                                    int threads, double* score) {
  return score_converted<Tagger>(&deepnlp_tagger_data::data, model, data, threads, score);
}

deepnlp_status deepnlp_tagger_predict(const deepnlp_model* model, deepnlp_tokens tokens,
                                      deepnlp_workspace* workspace, deepnlp_text* tags) {
  return guarded([&] {
    copy_texts(as<Tagger>(model).predict(TokenArray(tokens), scratch_of(workspace)), tags);
  });
}

deepnlp_status deepnlp_tagger_annotate(const deepnlp_model* model, deepnlp_text text,
                                       deepnlp_workspace* workspace,
                                       const deepnlp_document** document) {
  return guarded([&] {
    required(workspace, "the workspace");
    required(document, "the result");
    *document = publish(as<Tagger>(model).annotate(from_c(text), workspace->workspace), *workspace);
  });
}

deepnlp_status deepnlp_tagger_annotate_tokens(const deepnlp_model* model, deepnlp_tokens tokens,
                                              deepnlp_workspace* workspace,
                                              const deepnlp_document** document) {
  return guarded([&] {
    required(workspace, "the workspace");
    required(document, "the result");
    const Tagger& tagger = as<Tagger>(model);
    *document =
        publish(tagger.annotate_tokens(TokenArray(tokens), workspace->workspace), *workspace);
  });
}

deepnlp_status deepnlp_options_add_tagger(deepnlp_options* options, const deepnlp_model* tagger) {
  return guarded([&] { required(options, "the options")->options.add_tagger(as<Tagger>(tagger)); });
}
